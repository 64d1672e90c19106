"""Text whose encoding has to be told from a name or two."""

import pytest

from jostle._io.spreadsheet import read_sheet
from jostle._io.text import decoded

JAPANESE = ["首", "頭", "腰", "右肩", "右足", "右ひざ", "左つま先", "センター", "全ての親"]
ACCENTED = ["Hüfte", "épaule", "Fuß_L", "Mão_E", "Lår", "Tå", "Cœur", "l\u2019épaule", "45°"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp932", JAPANESE), ("cp1252", ACCENTED), *((e, JAPANESE + ACCENTED) for e in UNICODE)],
)
def test_one_name_among_much_ascii(encoding, names):
    plain = "JOINT Spine\n{\n  OFFSET 0 1.5 0\n  CHANNELS 3 Zrotation Xrotation Yrotation\n" * 20
    for name in names:
        text = f"HIERARCHY\n{plain}JOINT {name}\n{plain}"
        assert decoded(text.encode(encoding)) == text


def test_padding_does_not_hide_the_encoding():
    assert decoded("JOINT 左肩\n".encode("cp932") + bytes(300)).startswith("JOINT 左肩\n")


def test_a_table_from_a_japanese_spreadsheet(tmp_path):
    path = tmp_path / "answers.csv"
    path.write_bytes("被験者,score\r\n田中,3\r\n".encode("cp932"))
    assert read_sheet(path, ["被験者", "score"]).rows == (("田中", "3"),)
