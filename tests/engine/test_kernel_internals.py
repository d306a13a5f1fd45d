"""Each private interface of numba that the toolkit uses. The clock's test is in test_kernels.py."""

import gc
import os

import numba
from llvmlite import binding

from rollscope.engine.kernels import inline, internals, kernel, pick


def doubled(value):
    return 2 * value


@inline
def inner_doubled(value: int) -> int:
    return pick(value > 0, 2 * value, 0)


def calls_doubled(value):
    return inner_doubled(value)


@kernel
def inner_quadrupled(value: int) -> int:
    return inner_doubled(inner_doubled(value))


@kernel
def inner_tenfold(value: int) -> int:
    return inner_doubled(value) + inner_doubled(inner_quadrupled(value))


def compiled(is_entry):
    return internals.compile_function(doubled, (numba.int64,), numba.int64, is_entry, internals.Checks.NONE, "a", "b")


def test_an_entry_is_compiled_without_a_dispatcher_and_releases_the_gil():
    entry = compiled(is_entry=True)
    assert entry.entry_point(21) == 42
    assert "PyEval_SaveThread" in entry.library.get_llvm_str()


def test_an_inner_kernel_is_never_assembled_by_itself():
    inner = compiled(is_entry=False)
    assert inner.entry_point is None and not inner.library._compiled
    assert inner.fndesc.mangled_name in inner.library.get_llvm_str()


def test_kernels_are_linked_only_where_they_end_up_and_that_may_be_a_function_of_numbas():
    assert numba.njit(lambda value: inner_tenfold(value))(3) == 30
    module = inner_quadrupled.inner(internals.Checks.AS_PYTHON).library._final_module
    assert sum(not function.is_declaration for function in module.functions) == 1


def test_compiling_leaves_the_collector_as_it_found_it():
    was_enabled = gc.isenabled()
    compiled(is_entry=False)
    assert gc.isenabled() == was_enabled


def test_an_entry_keeps_no_copy_of_a_kernel_that_it_has_inlined():
    entry = internals.compile_function(
        calls_doubled, (numba.int64,), numba.int64, True, internals.Checks.NONE, "c", "d", unrolls=False
    )
    assert entry.entry_point(3) == 6 and entry.entry_point(-3) == 0
    assert "linkonce_odr" not in entry.library.get_llvm_str()


def test_an_entry_comes_back_from_its_bytes():
    assert internals.from_bytes(internals.to_bytes(compiled(is_entry=True))).entry_point(4) == 8


def test_machine_code_is_kept_for_this_processor_and_for_checked_or_unchecked_indices():
    assert binding.get_process_triple() in internals.processor()
    assert (os.environ.get("NUMBA_BOUNDSCHECK") == "1") == internals.CHECKS_BOUNDS
