"""`jostle push`: its verbs."""

from jostle._cli.declare import Group
from jostle._cli.push.analyse import analyse_command
from jostle._cli.push.library import library_command
from jostle._cli.push.make import act_command, react_command
from jostle._cli.push.pair import pair_command

push_command = Group(
    "push",
    [analyse_command, act_command, react_command, pair_command, library_command],
    "Measure, make and pair pushes and reactions.",
)
