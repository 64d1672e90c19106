"""Joint positions as a motion. All input but the climbs and the real takes' roll is simulated.

Exit status: 0 when every requirement is met, 1 when one is not, 2 for bad usage or input.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from benchmarks.data import add_data_option
from benchmarks.points.reduced import FORMS
from benchmarks.quality.cases import SOURCE_BODY
from jostle import JostleError

_METHODS = ("direct", "contact")
_PARTS = {
    "reduced": "the suite's takes as positions, clean and noisy",
    "climbs": "real climbs on their boxes",
    "sizes": "ten minutes of positions, and damaged and oversized arrays",
    "roll": "that no real take is taken for a rolled one, and that rolled ones are repaired",
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.positions", description=__doc__)
    add = parser.add_argument
    add("part", choices=_PARTS, help="; ".join(f"{name}: {text}" for name, text in _PARTS.items()))
    add_data_option(parser)
    add("--bodies", nargs="+", metavar="WORD", help="only bodies with a word in name or group")
    add("--takes", nargs="+", metavar="WORD", help="only takes with a word in their name")
    add("--layouts", nargs="+", default=["smpl:22"], metavar="NAME:POINTS")
    add("--forms", nargs="+", choices=FORMS, default=FORMS[:2])
    add("--methods", nargs="+", choices=_METHODS, default=_METHODS, help="for the sizes")
    add("--skin", default=SOURCE_BODY, metavar="FILE", help="the body that performs the takes")
    add("--held-out", action="store_true", help="the suite's other takes")
    add("--seed", type=int, default=0, help="of the noise")
    add("--rate", type=float, metavar="HZ", help="look at the skin this often, not in every frame")
    add("--detail", action="store_true", help="a row for every take")
    add("--out", type=Path, metavar="DIR", help="keep the retargeted files here")
    options = parser.parse_args(argv)
    try:
        with tempfile.TemporaryDirectory(prefix="jostle-positions-") as scratch:
            part = import_module(f"benchmarks.points.{options.part}")
            return int(not part.main(options, options.out or Path(scratch)))
    except JostleError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
