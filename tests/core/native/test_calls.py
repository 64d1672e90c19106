"""Stored machine code gives what numba would."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

from jostle._core.compiled import kernel, realtime, routine
from jostle._core.native import entry, symbols

RECORD = np.dtype([("flag", "?"), ("values", "f8", (2, 3))], align=True)


class Pair(NamedTuple):
    table: np.ndarray
    gain: float


def is_native(function):
    return all(function._entries.values()) and "_dispatcher" not in vars(function)


@routine
def _twice(x):
    return 2 * x


@realtime
def weighted_sum(table, gain=1.0):
    total = 0.0
    for i in range(table.shape[0]):
        for j in range(table.shape[1]):
            total += gain * table[i, j] * (10 * i + j)
    return total


@realtime
def mixed(pair, point, small, single, flag):
    pair.table[0]["values"][1, 2] = pair.gain * math.atan2(point[0], point[1])
    return flag, small + 1, not flag, single, _twice(point[1])


@realtime
def checked(count):
    if count < 0:
        raise ValueError("a count cannot be negative")


@kernel
def sums(table):
    result = np.empty(2)
    result[0], result[1] = weighted_sum(table, 1.0), _twice(weighted_sum(table, 2.0))
    return result


def test_arrays_of_any_layout_and_type_arrive_as_they_are():
    table = np.arange(24.0).reshape(4, 6)
    frozen = table.astype(np.int16)
    frozen.flags.writeable = False
    for view in (table, table.T, table[::-2, 1::2], table[:0], frozen):
        rows, columns = np.indices(view.shape)
        assert weighted_sum(view, 0.5) == 0.5 * np.sum(view * (10 * rows + columns))
    assert (
        weighted_sum(table) == weighted_sum(gain=1.0, table=table) == 2 * weighted_sum(table, 0.5)
    )
    assert all(weighted_sum._entries.values())


def test_records_tuples_and_numbers_go_in_and_come_out():
    records = np.zeros(1, RECORD)
    result = mixed(Pair(records, 4.0), (1.0, 1.0), np.uint8(200), np.float32(0.25), True)
    assert result == (True, 201, False, 0.25, 2.0)
    assert [type(item) for item in result] == [bool, int, bool, float, float]
    assert records["values"][0, 1, 2] == pytest.approx(math.pi)
    assert is_native(mixed)


def test_an_exception_reaches_the_caller():
    assert checked(1) is None
    with pytest.raises(ValueError, match="cannot be negative"):
        checked(-1)
    assert is_native(checked)


def test_a_kernel_calls_routines_and_other_kernels():
    assert sums(np.ones((2, 2))).tolist() == [22.0, 88.0]


def test_threads_share_a_kernel():
    tables = [np.full((2, 2), float(k), dtype=np.float32) for k in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(weighted_sum, tables)) == [22.0 * k for k in range(8)]


def test_a_realtime_kernel_cannot_allocate():
    @realtime
    def allocating(count):
        return np.zeros(count).sum()

    with pytest.raises(Exception, match="nopython"):
        allocating(3)


def test_other_arguments_and_results_go_through_numba():
    @realtime
    def corner(record):
        return record["values"][0, 0]

    @realtime
    def imaginary(x):
        return x * 1j

    assert corner(np.ones(1, RECORD)[0]) == 1.0
    assert imaginary(2.0) == 2j
    assert not is_native(corner)
    assert not is_native(imaginary)


def test_a_missing_symbol_is_never_linked(monkeypatch):
    @realtime
    def sine(x):
        return math.sin(x)

    monkeypatch.setattr(entry, "needed_symbols", lambda image: {"sin", "absent_from_this_system"})
    assert sine(math.pi / 6) == pytest.approx(0.5)
    assert not is_native(sine)


def test_code_that_needs_numbas_own_library_is_not_stored():
    @realtime
    def gamma(x):
        return math.gamma(x)

    assert gamma(5.0) == pytest.approx(24.0)
    assert not is_native(gamma)


@pytest.mark.parametrize("system", ["unknown-linux-gnu", "pc-windows-msvc-elf", "apple-darwin"])
def test_needed_symbols_of_each_systems_object_files(system):
    from llvmlite import binding as llvm

    processor = entry._machine()[1].partition("-")[0]
    module = llvm.parse_assembly("""
        @shared = common global i64 0
        declare double @outside(double)
        define double @inside(double %x) {
            %y = call double @outside(double %x)
            ret double %y
        }""")
    machine = llvm.Target.from_triple(f"{processor}-{system}").create_target_machine(
        codemodel="default"
    )
    assert symbols.needed_symbols(machine.emit_object(module)) == {"outside"}


def test_an_unknown_kind_of_object_file_is_refused():
    with pytest.raises(ValueError, match="neither"):
        symbols.needed_symbols(b"\x64\x86" + bytes(64))
