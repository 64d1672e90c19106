"""What a match is to be. It needs no physics."""

from dataclasses import dataclass

from jostle._core.errors import JostleError
from jostle.agents import PERSONALITIES

CONDITIONS = ("full", "reaction", "none", "random")
SIDES = ("agents", "silent", "chasers")
LEVELS = {"easy": 0.5, "normal": 0.66, "hard": 1.0}  # how fast a person's rivals run
_USUAL_CAST = ("steady", "cheerful", "hothead")
_LONGEST_S = 3600


@dataclass(frozen=True)
class Settings:
    """`sides` says who plays red and blue. With `person`, a person has red's first puck.

    `personalities` is one for all, one for each place in a team, or red's and then blue's.
    """

    team_size: int = 3
    length_s: float = 180.0
    seed: int = 0
    condition: str = "full"
    sides: tuple[str, str] = ("agents", "agents")
    personalities: tuple[str, ...] = ()
    person: bool = False
    level: str = "normal"  # only with a person
    reading: bool = True  # False blinds players to their rivals' signals, to measure what they cost

    def __post_init__(self) -> None:
        size = self.team_size
        if type(size) is not int or size not in (2, 3):
            raise JostleError(f"the team size is {size!r}; give 2 or 3")
        if not isinstance(self.length_s, int | float) or not 1 <= self.length_s <= _LONGEST_S:
            raise JostleError(f"the length is {self.length_s!r}; give 1 to {_LONGEST_S} seconds")
        if type(self.seed) is not int or self.seed < 0:
            raise JostleError(f"the seed is {self.seed!r}; give a whole number, 0 or more")
        check_choice("condition", self.condition, CONDITIONS)
        check_choice("level", self.level, tuple(LEVELS))
        if len(self.sides) != 2:
            raise JostleError(f"the sides are {self.sides!r}; give red's and blue's")
        for side in self.sides:
            check_choice("kind of team", side, SIDES)
        for name in self.personalities:
            check_choice("personality", name, tuple(PERSONALITIES))
        if len(self.personalities) not in (0, 1, size, 2 * size):
            raise JostleError(
                f"there are {len(self.personalities)} personalities for {size} a side; "
                f"give 1 for all, {size} for both teams, or {2 * size} with red's first"
            )

    @property
    def cast(self) -> tuple[str, ...]:
        """Every player's personality, red's first."""
        names = tuple(self.personalities) or _USUAL_CAST[: self.team_size]
        return names * (2 * self.team_size // len(names))


def check_choice(what: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise JostleError(f"there is no {what} {value!r}; choose from {', '.join(choices)}")
