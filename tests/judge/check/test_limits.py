"""The limits file."""

import pytest

from jostle._core.errors import FormatError
from jostle._judge.check.clips import check
from jostle._judge.check.joint_ranges import DEFAULTS
from jostle._judge.check.limits import Limits, default_text, read_limits
from tests.judge.faults import Y, moved, places, standing, turned


@pytest.fixture
def read(tmp_path):
    def reader(text, encoding="utf-8"):
        (tmp_path / "limits.yaml").write_bytes(text.encode(encoding))
        return read_limits(tmp_path / "limits.yaml")

    return reader


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_written_defaults_are_the_defaults(read, encoding):
    written = read(default_text().replace("\n", "\r\n"), encoding).model_dump()
    assert written["rules"]["joint_limit"]["ranges_deg"] == DEFAULTS
    written["rules"]["joint_limit"]["ranges_deg"] = {}
    assert written == Limits().model_dump()


def test_keys_with_nothing_under_them_mean_the_defaults(read):
    text = (
        "version: 1\nnot_body:\nrules:\n  pop:\n  joint_limit:\n    ranges_deg:\nclips:\n  Idle:\n"
    )
    assert read(text).for_clip("Idle").model_dump() == Limits().for_clip("Idle").model_dump()


def test_one_name_needs_no_brackets(read):
    assert read("version: 1\nnot_body: Cape").not_body == ("Cape",)


def test_clips_are_laid_over_the_rest_in_order(read):
    limits = read(
        """
        version: 1
        rules: {pop: {angle_deg: 20, level: warning}}
        clips:
          Run*: {rules: {pop: {distance_percent: 5}}}
          Run[2]: {rules: {pop: false}}
        """
    )
    pops = [limits.for_clip(name).rules.pop for name in ("Idle", "Run2", "Run[2]")]
    assert [(pop.level, pop.angle_deg, pop.distance_percent) for pop in pops] == [
        ("warning", 20, 2),
        ("warning", 20, 5),
        ("off", 20, 5),
    ]


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("", ["error", "error"]),
        ("rules: {foot_sunken: warning}", ["warning", "warning"]),
        ("rules: {foot_sunken: off}", []),
        ("rules: {foot_sunken: {depth_percent: 4}}", []),
        ("floor_m: -0.05", []),
        ("clips: {take: {floor_m: -0.05}}", []),
        ("clips: {other: {floor_m: -0.05}}", ["error", "error"]),
    ],
)
def test_limits_decide_what_fails(read, text, levels):
    report = check(moved(standing(duration_s=0.3), Y, -0.05), limits=read(f"version: 1\n{text}"))
    assert [finding.level for finding in report.findings] == levels
    assert report.passed == ("error" not in levels)


def test_a_range_can_be_widened(read):
    owl = turned(standing(duration_s=0.3), "head", Y, 150)
    assert places(check(owl)) == [("joint_limit", "head")]
    limits = read("version: 1\nrules: {joint_limit: {ranges_deg: {neck_rotation: 180}}}")
    assert check(owl, limits=limits).findings == ()


_BOMB = "".join(
    f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- 1", "line 1: it is not a limits file; write one with"),
        ("rules: {}", "line 1: version: it is missing"),
        ("new: 1\nversion: 2", "line 2: version: '2' will not do"),
        (
            "version: 1\nrules:\n  foot_slid: off",
            "line 3: rules.foot_slid: .*nearest: 'foot_slide'",
        ),
        ("version: 1\nrules:\n  pop: maybe", "line 3: rules.pop: 'maybe' .*'warning' or 'off'"),
        ("version: 1\nrules:\n  pop: [1]", "line 3: rules.pop: this will not do"),
        ("version: 1\nrules:\n  pop:\n    angle: 3", "line 4: rules.pop.angle: .*'angle_deg'"),
        ("version: 1\nrules:\n  pop:\n    angle_deg: 1,5", "line 4: .*'1,5' .*give degrees"),
        ("version: 1\nrules:\n  jitter:\n    duration_s: nan", "line 4: .*give seconds"),
        ("version: 1\nrules:\n  arm_in_body:\n    depth_percent: 0.015", "line 4: .*from 0.5"),
        ("version: 1\nrules:\n  pop: off\n  pop: error", "line 4: rules.pop: it is given twice"),
        ("version: 1\nnot_body:\n  - Cape\n  - [a]", r"line 4: not_body\[1\]: this is not a name"),
        ("version: 1\nclips:\n  Run:\n    pop: off", "line 4: clips.Run.pop: .*floor_m, rules"),
        (
            "version: 1\nrules:\n  joint_limit:\n    ranges_deg:\n      neck_rotaton: 9",
            "line 5: rules.joint_limit.ranges_deg.neck_rotaton: .*'neck_rotation'",
        ),
        ("version: 1\nrules:\n\tpop: off", "line 3: it is not YAML .*replace its tabs"),
        ("version:\xa01\nrules:", "line 2: it is not YAML .*no-break spaces"),
        ("version: 1\n\0", "line 2: it is not text"),
        (f"version: 1\na: &a [1]\n{_BOMB}", "too many values"),
    ],
)
def test_a_bad_file_names_its_line_and_key(read, text, message):
    with pytest.raises(FormatError, match=message) as error:
        read(text)
    assert "limits.yaml" in str(error.value)
    assert "\n" not in str(error.value)
