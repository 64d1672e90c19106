"""Compiled calls with their arguments in place, and chains of them that Python makes in one go.

ctypes takes microseconds to pass many words, so a call's words lie in a table, and a small
function for each number of words passes them on. The GIL is released meanwhile.
"""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any

import llvmlite.binding as llvm

_WITH_TABLE = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
# The table is a function and its own table, again and again, and then 0.
_IN_TURN = """
define void @run(i64* %table) {
start:
  br label %next
next:
  %row = phi i64* [%table, %start], [%after, %call]
  %address = load i64, i64* %row
  %is_last = icmp eq i64 %address, 0
  br i1 %is_last, label %end, label %call
call:
  %second = getelementptr i64, i64* %row, i64 1
  %after = getelementptr i64, i64* %row, i64 2
  %own = load i64, i64* %second
  %function = inttoptr i64 %address to void (i64)*
  call void %function(i64 %own)
  br label %next
end:
  ret void
}
"""


class Call(partial[object]):
    """Machine code, and the table that it is called with."""

    words: tuple[int, int]
    owners: object


def bound_call(address: int, words: Sequence[int], owners: object) -> Call:
    """Of the function at an address, with words whose memory `owners` hold."""
    return _call(_passing_on(len(words)), [address, *words], owners)


def chained(calls: Iterable[Callable[[], object]]) -> Callable[[], object]:
    """One call that makes these in turn. It comes back to Python only for those that are Python."""
    parts: list[Callable[[], object]] = []
    for is_compiled, run in groupby(calls, lambda call: isinstance(call, Call)):
        same: list[Any] = list(run)
        if is_compiled:
            same = [_call(_IN_TURN, [*(word for call in same for word in call.words), 0], same)]
        parts += same
    return parts[0] if len(parts) == 1 else partial(_in_turn, parts)


def engine_for(assembly: str) -> Any:
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(assembly), machine)


def _in_turn(calls: list[Callable[[], object]]) -> None:
    for call in calls:
        call()


def _call(assembly: str, words: list[int], owners: object) -> Call:
    engine, address = _compiled(assembly)
    table = (ctypes.c_int64 * len(words))(*words)
    call = Call(_WITH_TABLE(address), ctypes.c_void_p(ctypes.addressof(table)))
    call.words, call.owners = (address, ctypes.addressof(table)), (engine, table, owners)
    return call


@cache
def _compiled(assembly: str) -> tuple[object, int]:
    engine = engine_for(assembly)
    engine.finalize_object()
    return engine, engine.get_function_address("run")


@cache
def _passing_on(count: int) -> str:
    """The table is a function's address, and so many words for it."""
    loads = "".join(
        f"  %at{k} = getelementptr i64, i64* %table, i64 {k}\n  %word{k} = load i64, i64* %at{k}\n"
        for k in range(count + 1)
    )
    kinds = ", ".join(["i64"] * count)
    words = ", ".join(f"i64 %word{k + 1}" for k in range(count))
    return (
        f"define void @run(i64* %table) {{\n{loads}"
        f"  %function = inttoptr i64 %word0 to i32 ({kinds})*\n"
        f"  %status = call i32 %function({words})\n  ret void\n}}\n"
    )
