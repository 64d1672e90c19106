"""`jostle agents serve`, as an engine sees it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from jostle._agents.protocol import Session, converse
from tests.agents.stories import throw

DOC = (Path(__file__).parents[2] / "docs/reference/agents-protocol.md").read_text("utf-8")
BOB = {"action": "throw", "target": "cans", "confidence": 70, "achieves": ["hit"], "chance": 1}
THROW = {"name": "throw", "interruptible_s": 2, "uninterruptible_s": 1, "follow_through_s": 2}
SETUP = [
    {"op": "new", "actions": [THROW], "seed": 0.0},
    {"op": "add", "agent": "Bob", "mind": {"script": [BOB]}, "personality": "cheerful"},
    {"op": "set", "agent": "Bob", "desires": {"hit": 1}},
    {"op": "add", "agent": "Hanna", "personality": {"like": "cheerful", "optimism": 0.8}},
    {"op": "add", "agent": "Steve", "personality": "anxious"},
    {"op": "relate", "agent": "Bob", "other": "Hanna", "liking": 0.9},
    {"op": "relate", "agent": "Bob", "other": "Steve", "liking": 0.7},
]


def replies(*requests):
    lines = [r if isinstance(r, bytes) else json.dumps(r).encode() for r in requests]
    return [json.loads(line) for line in converse(lines)][1:]


def test_an_engine_gets_the_librarys_own_run_through_a_real_pipe():
    command = [sys.executable, "-c", "from jostle._cli.main import main; main()", "agents", "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ask(request):
            server.stdin.write(json.dumps(request).encode() + b"\r\n")
            server.stdin.flush()
            reply = json.loads(server.stdout.readline())
            assert reply["ok"], reply
            return reply

        assert json.loads(server.stdout.readline()) == {"protocol": "jostle-agents", "version": 1}
        server.stdin.write(b"\xef\xbb\xbf")
        for request in SETUP:
            ask(request)
        events = ask({"op": "step", "dt_s": 0.5})["events"]
        saved = ask({"op": "save"})["saved"]
        ask({"op": "new"})
        # As an engine that holds every number as a float sends it back.
        ask({"op": "restore", "saved": json.loads(json.dumps(saved), parse_int=float)})
        events += ask({"op": "step", "dt_s": 9.5})["events"]
        assert ask({"op": "explain", "event": 14.0})["events"][0]["kind"] == "decide"
        assert ask({"op": "quit", "id": "bye"}) == {"id": "bye", "ok": True}
        assert server.wait(30) == 0
    keys = ("id", "time_s", "agent", "name", "why", "value")
    expected = [[getattr(event, key) for key in keys] for event in throw().step(10)]
    assert [[event[key] for key in keys] for event in events] == expected


def test_the_documented_conversation_runs_as_printed():
    pairs = re.findall(r"^> (.*)\n< (.*)$", DOC, re.MULTILINE)
    assert len(pairs) >= 6
    assert replies(*(sent.encode() for sent, _ in pairs)) == [json.loads(got) for _, got in pairs]


def test_a_null_stands_for_a_key_left_out_and_a_mind_can_be_replaced():
    walk = {"action": "walk", "confidence": None, "achieves": None, "times": None, "why": None}
    *setup, step = replies(
        {"op": "define", "action": {"name": "walk", "plain": True, "moving_s": 1}},
        {"op": "add", "agent": "Ann", "personality": None, "group": None, "human": True},
        {"op": "set", "agent": "Ann", "human": False, "mind": {"script": [walk], "options": None}},
        {"op": "step", "dt_s": 1, "kinds": ["stage"], "shown": None},
    )
    assert all(reply["ok"] for reply in setup)
    assert (step["events"][-1]["name"], step["events"][-1]["time_s"]) == ("done", 1)


def test_every_operation_is_documented():
    listed = "".join(re.findall(r"^\| (`.*?) \|", DOC, re.MULTILINE))
    assert [op for op in vars(Session) if op[0] != "_" and f"`{op}`" not in listed] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"{", "not JSON"),
        (b"\xff\xfe{\x00", "UTF-8"),
        (b"[" * 100_000, "not JSON"),
        (b"[1]", "not an object"),
        (b'{"op": "step", "dt_s": NaN}', "not a finite number"),
        (b'{"op": "step", "dt_s": 1e999}', "not a finite number"),
        ({"op": "dance"}, "choose from: hello, new"),
        ({"op": "hello", "version": 2}, "speaks version 1"),
        ({"op": "step"}, "step needs 'dt_s'"),
        ({"op": "step", "dt": 1}, "it takes dt_s"),
        ({"op": "step", "dt_s": 1, "kinds": ["feeling"]}, "no kind of event 'feeling'"),
        ({"op": "new", "actions": [{"nam": "x"}]}, "no key in the action called 'nam'"),
        ({"op": "set", "agent": "Bob", "group": "x", "desires": {"hit": 9}}, "from -1 to 1"),
        ({"op": "set", "agent": "Bob", "human": True, "mind": {"script": 1}}, "give a list"),
        ({"op": "add", "agent": "Cy", "mind": {"script": [{"action": "hop"}]}}, "no action 'hop'"),
        ({"op": "restore", "saved": {}}, "not a saved run"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_gets_an_error_and_changes_nothing(line, message):
    *_, before, error, after = replies(*SETUP, {"op": "save"}, line, {"op": "save"})
    assert not error["ok"]
    assert message in error["error"]
    assert before == after


def test_no_value_of_the_wrong_type_ends_the_conversation():
    good = [
        *SETUP,
        {"op": "define", "action": {**THROW, "signal": "point", "frees_at": "done"}},
        {"op": "add", "agent": "Cy", "mind": {"options": [BOB]}, "beliefs": {}, "group": "all"},
        {"op": "set", "agent": "Cy", "expectations": {"Bob": {"throw": 1}}, "unaware_of": []},
        {"op": "begin", "agent": "Hanna", "intention": {**BOB, "times": {}, "otherwise": BOB}},
        {"op": "reconsider", "act": 1, "confidence": 80, "why": "x"},
        {"op": "signal", "agent": "Steve", "name": "point", "target": [1, 2]},
        {"op": "commit", "act": 1},
        {"op": "resolve", "act": 1, "success": True, "quality": 1},
        {"op": "happen", "fact": "hit", "group": "all", "blame": "Bob"},
        {"op": "condition", "name": "random"},
        {"op": "step", "dt_s": 0.1, "kinds": ["feel"], "shown": True},
        {"op": "cancel", "act": 2},
        {"op": "abandon", "act": 1},
        {"op": "explain", "event": 1},
        {"op": "get", "agent": "Bob"},
        {"op": "remove", "agent": "Cy"},
    ]
    assert all(reply["ok"] for reply in replies(*good))

    def spoilt(value):
        yield from (None, True, -1, 10**400, "", "x", [[]], {"x": []})
        if isinstance(value, dict):
            yield from ({**value, key: bad} for key in value for bad in spoilt(value[key]))
        elif isinstance(value, list) and value:
            yield from ([bad] for bad in spoilt(value[0]))

    for index, request in enumerate(good):
        for bad in spoilt(request):
            if index and not (isinstance(bad, dict) and bad.get("op") == request["op"]):
                continue  # it never reaches the operation, so once is enough
            last = replies(*good[:index], bad, {"op": "step", "dt_s": 3}, {"op": "save"})[-1]
            assert last["ok"], bad
