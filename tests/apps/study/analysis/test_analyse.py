"""`jostle study analyse`. Every answer here is made up, whatever source it is stored under."""

import json
import re
import shutil
from statistics import fmean
from xml.etree import ElementTree

import pytest

import jostle
from jostle._apps.study.analysis.default_tests import planned_tests
from jostle._apps.study.analysis.latex import table_latex
from jostle._apps.study.analysis.model_export import model_file
from jostle._apps.study.analysis.observers import Observer
from jostle._apps.study.analysis.page import report_lines
from jostle._apps.study.analysis.pairs import ordering
from jostle._apps.study.analysis.reading import sample_of
from jostle._apps.study.analysis.rehearsal import simulate
from jostle._apps.study.analysis.report import analyse
from jostle._apps.study.analysis.tables import Table, table_csv
from jostle._apps.study.design.plan import plan_for
from jostle._apps.study.store.answers import form_answers, trial_answers
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.places import database_in
from jostle._apps.study.store.records import Enrolment, Playback
from jostle._core.errors import JostleError, JostleWarning
from jostle._io.spreadsheet import read_sheet
from jostle._judge.perception.model import load_model
from jostle._judge.perception.push import Share, angle_share, force_share
from jostle.push import act, pair, react
from tests.apps.study.analysis.support import TIMING, answers, columns, run, study_in, template

TYPED = "=1+1 <img src=x onerror=alert(1)></p><script>alert(2)</script>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Of eight, 6 fails the check, 7 stops early and 8 previews. One trial of 1 drops frames."""
    study = study_in(tmp_path_factory.mktemp("study"))
    design, path = study.design, database_in(study.folder)
    path.parent.mkdir()
    with Store(path, create=True) as store, store.transaction():
        for number in range(1, 9):
            trials = plan_for(design, number).trials
            store.enrol(Enrolment("preview" if number == 8 else "person", len(trials) + 1))
            given = Observer(design, 0, number).answer_all(trials)
            last = max(step for step, trial in enumerate(trials) if trial.kind == "main")
            for step, trial in enumerate(trials[: 9 if number == 7 else None]):
                values = given[step] | ({"check": 5.0} if number == 6 else {})
                playback = Playback(100, 11 if (number, step) == (1, last) else 10)
                store.record(number, step, trial_answers(trial, values, step + 1), playback)
            closing = form_answers(design.closing, {"comments": TYPED}, "closing")
            store.record(number, len(trials), closing)
    return study.folder


def analysed(capsys, *words):
    status, out, err = run(capsys, "study", "analyse", *words, "--json")
    assert status == 0, err
    return json.loads(out)


def test_exclusions_are_made_and_stated(folder, capsys):
    values = analysed(capsys, folder)
    assert values["participants"] == {
        "started": 7,
        "analysed": 5,
        "excluded": {"source": ["preview008"], "incomplete": ["p007"], "attention": ["p006"]},
        "trials": 5 * 48 - 1,
        "excluded_trials": {"dropped_frames": {"p001": 1}, "too_fast": {}},
    }
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "Failed an attention check</td><td>1 of 7 participants</td><td>p006" in page
    assert "1 of 240 trials" in page
    assert (values["simulated"], "SIMULATED" in page) == (False, False)
    curves, variance = values["analyses"]
    low, high = curves["thresholds"][0]["ci95"]
    assert 40 < low < 80 < high < 120
    assert variance["effects"]["offset"]["p_gg"] < 0.001


def test_an_export_gives_the_same_even_after_a_spreadsheet(folder, tmp_path, capsys):
    table = tmp_path / "answers.csv"
    assert run(capsys, "study", "export", folder, "-o", table)[0] == 0
    expected = analysed(capsys, folder)
    assert expected["texts"]["comments"][0] == {"participant": "p001", "text": TYPED}
    assert analysed(capsys, folder, "--data", table) == expected
    table.write_bytes(table.read_text(encoding="utf-8-sig").replace(",", ";").encode("utf-16"))
    assert analysed(capsys, folder, "--data", table) == expected
    text, spoilt = table.read_text(encoding="utf-16"), tmp_path / "spoilt.csv"
    for words, changed in {
        "answered this already": text * 2,
        "its source is '3'": text + "Total;3",
        "line 2: participant is empty": text.replace("p001", ""),
        "has no level of view": text.replace(";far;", ";;"),
    }.items():
        spoilt.write_text(changed, encoding="utf-8")
        assert words in run(capsys, "study", "analyse", folder, "--data", spoilt)[2]
    roles = ["--subject", "participant", "--response", "value", "--within", "offset"]
    assert "--where phase=main" in run(capsys, "study", "anova", table, *roles)[2]
    roles += ["--where", "phase=main", "--keep-excluded"]
    assert "--where source=person" in run(capsys, "study", "anova", table, *roles)[2]


def test_a_preview_with_no_answers_is_no_dropout(tmp_path):
    design = study_in(tmp_path).design
    rows = simulate(design, 2, 0).rows
    sample = sample_of(design, rows, "", ["preview003", "simulated004"])
    assert (sample.started, sample.excluded["incomplete"]) == (3, ("simulated004",))
    words = "\n".join(str(each.blocks) for each in analyse(design, sample).sections)
    assert "2 simulated observers. Listed" in words
    assert "2 participants" not in words


@pytest.mark.parametrize("name", ["soccer-pucks", "retargeting"])
def test_one_person_trying_a_study_out_gets_no_p(name):
    design = template(name).design
    report = analyse(design, sample_of(design, simulate(design, 1, 0).rows, ""))
    said = "\n".join(report_lines(report))
    assert "it takes two or more participants" in said
    assert "p = " not in said
    assert ("It wanted to pass" in said) == (name == "soccer-pucks")


def test_an_export_has_the_derived_factors_unless_the_design_is_broken(folder, tmp_path, capsys):
    shutil.copytree(folder / "data", tmp_path / "data")
    groups = "{of: offset, take: groups, groups: {small: [0, 50], large: 450}}"
    study_in(tmp_path, f"{TIMING}  derived: {{size: {groups}}}\n")
    table = tmp_path / "data" / "answers.csv"
    assert run(capsys, "study", "export", tmp_path)[0] == 0
    sheet = read_sheet(table, ["offset", "size"])
    sizes = dict(zip(sheet.column("offset"), sheet.column("size"), strict=True))
    assert [sizes[offset] for offset in ("", "0", "100", "450")] == ["", "small", "", "large"]
    (tmp_path / "design.yaml").write_text("version: [", encoding="utf-8")
    status, _, err = run(capsys, "study", "export", tmp_path)
    assert (status, "derived factors are left out" in err) == (0, True)


def test_the_page_stands_alone_and_keeps_text_as_text(folder, browser, capsys):
    analysed(capsys, folder)
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((folder / "report.html").as_uri())
    assert page.inner_text("h1") == "Timing <b>"
    assert page.locator(".results i").first.inner_text() in ("F", "p", "t")
    assert page.locator(".quotes p").first.inner_text() == TYPED
    assert (page.locator("img, script").count(), len(asked)) == (0, 1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    with page.expect_download() as download:
        page.locator("figure a").first.click()
    assert download.value.suggested_filename == "figure-1.svg"
    assert "offset (ms)" in "".join(ElementTree.parse(download.value.path()).getroot().itertext())
    page.close()


def test_check_judges_by_the_written_model(folder, tmp_path, capsys):
    body, scene = jostle.load("builtin:average"), tmp_path / "push.glb"
    jostle.save(pair(act(body, level=3), react(body, level=3), delay_ms=110), scene)
    measured, simulated = tmp_path / "measured.yaml", tmp_path / "simulated.yaml"
    threshold = analysed(capsys, folder, "--write-model", measured)["analyses"][0]["thresholds"][0]
    half = load_model(measured).push.timing.half_ms
    assert (half.value, half.basis) == (round(threshold["threshold"], 1), "measured")
    assert load_model(measured).push.timing.half_without_contact_ms.basis == "published"
    power = ["study", "power", folder, "--runs", 10, "--write-model", simulated]
    assert run(capsys, *power)[0] == 0

    def checked(*words):
        _, out, err = run(capsys, "check", scene, "--json", *words)
        values = json.loads(out)
        rules = {finding["rule"] for finding in values["findings"]}
        return "push_timing" in rules, values["push"]["basis"]["timing"], "simulated" in err

    assert checked() == (False, "assumed", False)
    assert checked("--model", measured) == (True, "interpolated", False)
    assert checked("--model", simulated) == (True, "simulated", True)


def modelled(name, tmp_path):
    """A template's simulated model, and the mean of the answers behind it that pass a test."""
    study, path = template(name), tmp_path / "model.yaml"
    sample = sample_of(study.design, simulate(study.design, 4, 0).rows, "")
    path.write_text(model_file(study, sample), encoding="utf-8")
    with pytest.warns(JostleWarning, match="simulated observers"):
        model = load_model(path)
    main = [row for row in sample.rows if row["phase"] == "main"]
    return model, lambda wanted: fmean(row["value"] for row in main if wanted(row))


def test_mismatches_become_the_force_curve(tmp_path):
    model, mean = modelled("push-force", tmp_path)
    two_apart = mean(
        lambda r: (
            r["contact"] == "edited" and abs(int(r["source_level"]) - int(r["target_level"])) == 2
        )
    )
    assert force_share(model.push, -2) == Share(round(two_apart, 3), "simulated")
    assert force_share(model.push, 1.5).basis == "simulated"
    assert model.push.timing == load_model().push.timing


def test_beyond_the_angles_shown_the_shipped_curve_carries_on(tmp_path):
    model, mean = modelled("push-angle", tmp_path)
    assert angle_share(model.push, 67).value == round(mean(lambda r: "67" in r["distortion"]), 3)
    assert angle_share(model.push, 170) == Share(0.05, "assumed")


def test_gains_in_realism_become_the_wrinkles_curve(tmp_path):
    model, mean = modelled("wrinkles-texture", tmp_path)

    def rating(*levels):
        return mean(lambda r: (r["top"], r["angle"], r["wrinkles"]) == ("white", *levels))

    gains = [rating(angle, "with") - rating(angle, "without") for angle in ("0", "45", "90")]
    expected = [max(gain / max(gains), 0) for gain in gains]
    assert [p.share for p in model.wrinkles.angle.points] == pytest.approx(expected, abs=1e-3)


def test_a_questionnaires_report_has_rs_numbers(tmp_path):
    items = ", ".join(f"{{name: q{n}, type: likert, prompt: Item {n}}}" for n in range(1, 7))
    text = (
        "{version: 1, title: T, consent: C, stimuli: {make: video, file: $condition.mp4}, "
        "factors: {condition: {levels: [anticipation, none, random, reaction]}}, "
        f"tasks: [{{name: t, questions: [{items}]}}]}}"
    )
    design, marks = study_in(tmp_path, text).design, {"source": "simulated", "status": "complete"}
    rows = [
        {"participant": who, "phase": "main", "trial": 1, "condition": level, **marks}
        | {"question": item, "response": given, "value": float(given)}
        for who, level, item, given in zip(*columns("likert").values(), strict=True)
    ]
    (found,) = analyse(design, sample_of(design, rows, "")).values["analyses"]
    expected = answers("likert")
    assert found["cronbach"]["if_dropped"] == pytest.approx(
        expected["cronbach"]["pooled"]["if_dropped"]
    )
    for name, given in (expected["items"] | {"all items": expected["item_sum"]}).items():
        assert found["items"][name]["friedman"]["p"] == pytest.approx(
            given["friedman"]["p"], abs=0, rel=1e-8
        )
        zs = [each["Z"] for each in found["items"][name]["wilcoxon"]]
        assert zs == pytest.approx([each["Z"] for each in given["wilcoxon"]])


def test_the_least_forgiving_view_is_kept_in_each_cell():
    design = template("push-angle").design
    rows = [
        {
            **row,
            "value": float(
                (row["view"] == "left") == (row["push"] == "0") or row["repetition"] == 1
            ),
        }
        if row["phase"] == "main"
        else row
        for row in simulate(design, 3, 0).rows
    ]
    means = analyse(design, sample_of(design, rows, "")).values["analyses"][0]["means"]["push"]
    assert [each["mean"] for each in means.values()] == pytest.approx([1 / 3] * 4)


def test_a_design_of_ones_own_gets_suitable_tests(tmp_path):
    text = (
        TIMING.split("tasks:")[0]
        + """tasks:
  - name: alone
    questions:
      - {name: a, type: yes_no, prompt: A}
      - {name: b, type: likert, prompt: B}
      - {name: c, type: choice, prompt: C, options: [x, y]}
  - name: together
    compare: view
    only: {offset: [0]}
    questions:
      - {name: d, type: slider, prompt: D}
      - {name: e, type: ranking, prompt: E}
      - {name: f, type: number, prompt: F}
"""
    )
    design = study_in(tmp_path, text).design
    chosen = [(*test.questions, test.kind, *test.factors) for test in planned_tests(design)]
    assert chosen == [
        ("a", "psychometric", "offset", "view"),
        ("a", "anova", "offset", "view"),
        ("b", "anova", "offset", "view"),
        ("c", "shares", "offset", "view"),
        ("d", "t", "view"),
        ("e", "ranks", "view"),
        ("f", "shares"),
    ]
    found = analyse(design, sample_of(design, simulate(design, 6, 0).rows, "")).values["analyses"]
    assert [each["not_analysed"] for each in found] == [None] * 7


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (
            "tests: [{kind: anova, factors: [ofset]}]",
            "line 20: .*no factor 'ofset'; nearest: 'offset'",
        ),
        ("tests: [{kind: anova, questions: comments}]", "no question in a task called"),
        ("tests: [{kind: t}]", "compares the levels of one factor"),
        (
            "model: [{table: push.timing, along: offset, without_contact: {view: naer}}]",
            "no level .naer.; nearest: .near.",
        ),
        ("tests: [{kind: anova, factors: offset, expect: view}]", "no tested factor 'view'"),
        ("derived: {view: {of: offset, take: size}}", "has that name already"),
    ],
)
def test_a_slip_in_the_analysis_names_its_line(tmp_path, lines, words):
    with pytest.raises(JostleError, match=words):
        study_in(tmp_path, re.sub("model: .*", lines, TIMING))


def test_refusals(folder, tmp_path, capsys):
    def refusal(*words):
        status, out, err = run(capsys, "study", "analyse", *words)
        assert (status, out) == (2, "")
        return err

    assert "no answers here yet; give --data" in refusal(folder, "--draft")
    assert "it is also an input" in refusal(folder, "--write-model", folder / "design.yaml")
    other = study_in(tmp_path, TIMING.replace("300, ", "")).folder
    assert "offset has no level '300'" in refusal(other, "--data", database_in(folder))


def test_an_ordering_says_no_more_than_the_pairs():
    means = {"a": 3.0, "b": 2.0, "c": 1.0}
    assert ordering(means, {("a", "b"), ("a", "c")}) == "a > b = c"
    assert ordering(means, {("a", "c")}) == "a > c"


def test_tables_are_safe_in_latex_and_a_spreadsheet():
    table = Table("50% of a_b", ("Level", "ηp²", "p"), [("=x & {y}", "−1.5", "< .001")])
    assert r"=x \& \{y\} & $-$1.5 & $<$ .001 \\" in table_latex(table, False)
    assert r"\caption{50\% of a\_b.}" in table_latex(table, False)
    assert table_csv(table, False).decode("utf-8-sig").splitlines()[1] == "'=x & {y},-1.5,< .001"


@pytest.mark.parametrize(
    ("name", "spelt"),
    [
        ("β-blend Δ ω Ω", r"$\beta$-blend $\Delta$ $\omega$ $\Omega$"),
        ("-30 to 2-3, ≤ 5 µs", r"$-$30 to 2-3, $\leq$ 5 $\mu$s"),
        ('[a] "b"', "{[}a] ``b''"),
        ("φυσικό", "φυσικό"),
    ],
)
def test_latex_spells_out_signs_and_says_when_it_cannot(name, spelt):
    text = table_latex(Table("T", ("Level",), [(name,)]), False)
    assert f"    {spelt} \\\\\n" in text
    assert ("XeLaTeX" in text) == (name == spelt)


def test_a_long_table_goes_on_in_more_floats_each_marked_and_with_its_header():
    rows = [(f"row{n} " + "word " * 10, str(n)) for n in range(40)]
    text = table_latex(Table("T", ("Wording", "The video does not show"), rows), True)
    assert re.findall(r"row(\d+)", text) == [str(n) for n in range(40)]
    for each in (r"\end{table}", "SIMULATED", "p{18em}r}", r"{The video\\does not\\show}"):
        assert text.count(each) == 3
    assert text.count(r"\addtocounter{table}{-1}") == 2


def test_a_trial_of_several_questions_is_timed_to_its_latest_answer(tmp_path):
    text = TIMING.replace("analysis:", "analysis:\n  exclude: {faster_than_ms: 500}")
    design = study_in(tmp_path, text).design
    row = next(row for row in simulate(design, 1, 0).rows if row["phase"] == "main")
    times = [(1, 900), (1, 200), (2, 200), (2, None)]
    sample = sample_of(design, [{**row, "trial": trial, "rt_ms": ms} for trial, ms in times], "")
    assert [row["trial"] for row in sample.rows] == [1, 1]
