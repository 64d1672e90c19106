import csv
import json
from pathlib import Path

import numpy as np
import pytest

from jostle._cli.main import main
from jostle._stats.cells import cells_of, factor_of

REFERENCE = Path(__file__).with_name("reference")


def answers(name):
    return json.loads((REFERENCE / f"{name}.json").read_text(encoding="utf-8"))


def columns(name):
    with (REFERENCE / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def cells_from(table, within=(), between=()):
    factors = ({name: factor_of(table[name]) for name in role} for role in (within, between))
    return cells_of(factor_of(table["participant"]), np.array(table["response"], float), *factors)


def run(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, words)))
    return stop.value.code, *capsys.readouterr()
