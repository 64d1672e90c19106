"""`jostle study anova` on CSV files as people save them."""

import json

import pytest

from jostle._core.errors import FormatError
from jostle._io.spreadsheet import read_sheet
from tests.apps.study.analysis.support import REFERENCE, answers, assert_same, run

TEXT = (REFERENCE / "mixed.csv").read_text(encoding="utf-8")
HEADER, *ROWS = TEXT.splitlines()
EUROPEAN = TEXT.replace(",", ";").replace(".", ",")
ROLES = ["--subject", "participant", "--response", "response", "--between", "group"]
VARIANTS = {
    "plain": TEXT.encode(),
    "semicolons and decimal commas": EUROPEAN.encode(),
    "semicolons and decimal points": TEXT.replace(",", ";").encode(),
    "quoted decimal commas": "\n".join(
        '"' + line.replace(";", '","') + '"' for line in EUROPEAN.splitlines()
    ).encode(),
    "Excel's Unicode text": TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": EUROPEAN.replace("back", "derrière").encode("cp1252"),
    "everything at once": (
        'sep=;\n"Étude 1; groups, levels";;\n\n' + EUROPEAN.replace("\n", "\r\n;;;;\r\n\r\n")
    ).encode("utf-8-sig"),
    "padding and capitals": "\r".join(
        f" {line} ".replace(",", " ,\N{NO-BREAK SPACE}") for line in [HEADER.title(), *ROWS]
    ).encode(),
    "two files joined": "\n".join([HEADER, *ROWS[:99], HEADER, *ROWS[99:]]).encode(),
    "repetitions": "\n".join([HEADER, *ROWS, *ROWS]).encode(),
}


@pytest.fixture
def anova(tmp_path, capsys):
    def call(data, *more, within="level,direction"):
        path = tmp_path / "data.csv"
        path.write_bytes(data if isinstance(data, bytes) else "\n".join(data).encode())
        return run(capsys, "study", "anova", path, *ROLES, "--within", within, *more)

    return call


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_of_saving_gives_rs_answers(anova, variant):
    status, out, err = anova(VARIANTS[variant], "--json")
    effects, expected = json.loads(out)["effects"], answers("mixed")["anova"]
    assert (status, err, effects.keys()) == (0, "", expected.keys())
    for name, values in expected.items():
        assert_same(effects[name], values)


def test_the_table_reads_well(anova):
    lines = [" ".join(line.split()) for line in anova(TEXT.encode(), "--post-hoc")[1].splitlines()]
    assert lines[0] == "response: 2 group × 5 level × 2 direction, 29 participants, type III"
    assert "level 4 108 268.06 < .001 < .001 .59 < .001 .91 .78" in lines
    assert "Pairs of level" in lines


@pytest.mark.parametrize("first", [[], ["p26,source,L5,back,"], ["p26,source,L5,back,NA"]])
def test_a_missing_cell_is_named(anova, first):
    status, out, err = anova([HEADER, *first, *ROWS[1:]], "--json")
    assert (status, out) == (2, "")
    assert "p26 has no response for level=L5, direction=back" in err
    status, out, err = anova([HEADER, *first, *ROWS[1:]], "--json", "--drop-incomplete")
    assert (status, json.loads(out)["dropped"], json.loads(out)["participants"]) == (0, ["p26"], 28)
    assert "left out: p26" in err


def test_an_empty_repetition_and_a_stray_row_are_named(anova):
    status, _, err = anova([HEADER, *ROWS, "p26,source,L5,back,", ROWS[1], "Checked on Friday"])
    assert status == 0
    assert "no value on line 292" in err
    assert "p20 has 2 for level=L1, direction=front" in err
    assert "line 294: 'Checked on Friday' stands alone" in err


def test_rows_can_be_chosen(anova):
    out = anova(TEXT.encode(), "--json", "--where", "direction=back", within="level")[1]
    kept = [HEADER, *(row for row in ROWS if "back" in row)]
    assert out == anova(kept, "--json", within="level")[1]


@pytest.mark.parametrize(
    ("data", "within", "words"),
    [
        (TEXT.encode(), "levle", "no column 'levle'; nearest: 'level'"),
        (TEXT.encode(), "level,level", "named twice"),
        (TEXT.replace(".", ",").encode(), "level", "line 2: it has 6 cells"),
        ([HEADER, "p26,both,L5,back,3", *ROWS], "level", "p26 has both"),
        ([HEADER, "p26,source,,back,3", *ROWS], "level", "line 2: level is empty"),
        ([HEADER, "p26,source,L5,back,high", *ROWS], "level", "line 2: response is 'high'"),
        ([HEADER, *(row for row in ROWS if "p26" in row)], "level", "one participant"),
        ([HEADER, *ROWS[:9], '"' + ROWS[9], *ROWS[10:]], "level", "line 11: a quote opens"),
        ([HEADER, "p26,source,l5,back,3", *ROWS], "level", "line 2: no other row has level=l5"),
        ([HEADER], "level", "no rows"),
        (b"", "level", "it is empty"),
        (b"PK\3\4\0\0", "level", "save it as CSV"),
    ],
)
def test_bad_input_gets_one_line(anova, data, within, words):
    status, out, err = anova(data, within=within)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def numbers(tmp_path, cells, delimiter=";", decimal=None):
    path = tmp_path / "numbers.csv"
    rows = [f'{index}{delimiter}"{cell}"' for index, cell in enumerate(["x", *cells])]
    path.write_text("\n".join(rows), encoding="utf-8")
    return read_sheet(path, ["0", "x"]).numbers("x", decimal)


def test_numbers_as_people_write_them(tmp_path):
    cells = ["1.234,5", "1 234", "−2,5", "1.234", ",5", "1,5E-2", "50%", "Yes", "FALSE"]
    assert numbers(tmp_path, cells) == [1234.5, 1234, -2.5, 1234, 0.5, 0.015, 0.5, 1, 0]
    assert numbers(tmp_path, ["1,333", "2"]) == [1.333, 2]
    assert numbers(tmp_path, ["1,333", "2"], ",", decimal=".") == [1333, 2]


@pytest.mark.parametrize(
    ("cells", "words"), [(["1,333", "987"], "give --decimal"), (["1.5", "2,5"], "line 3")]
)
def test_a_doubtful_number_is_not_guessed(tmp_path, cells, words):
    with pytest.raises(FormatError, match=words):
        numbers(tmp_path, cells, ",")


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ("e,Copy,5", "line 6: method 'Copy' counts apart from 'copy'"),
        ("e,cpoy,5", "line 6: method 'cpoy' is a group of one participant"),
        ("A,copy,5", "line 6: who 'A' counts apart from 'a'"),
    ],
)
def test_a_misspelling_that_makes_another_group_or_person_is_named(tmp_path, capsys, last, words):
    path = tmp_path / "groups.csv"
    path.write_text(f"who,method,y\na,copy,1\nb,copy,2\nc,ours,4\nd,ours,7\n{last}\n", "utf-8")
    roles = ["--subject", "who", "--response", "y", "--between", "method"]
    status, _, err = run(capsys, "study", "anova", path, *roles)
    assert (status, err.count("warning")) == (0, 1)
    assert words in err
