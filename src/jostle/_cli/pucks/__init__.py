"""`jostle pucks`: its verbs."""

from jostle._cli.declare import Group
from jostle._cli.pucks.play import play_command
from jostle._cli.pucks.simulate import simulate_command

pucks_command = Group("pucks", [play_command, simulate_command], "Play or simulate Soccer Pucks.")
