"""Kernels from outside the package: checked, explained and debuggable."""

import re
from collections.abc import Callable
from typing import Self

import numpy as np
import pytest

from rollscope.engine.kernels import Const, KernelError, Span, Struct, clear, copy, entry, kernel, part
from rollscope.engine.kernels.rng import Rng, random_below
from rollscope.learners.bias.policy import weighted_sum

pytestmark = pytest.mark.bounds


class Tally(Struct):
    amounts: Span[float]
    rng: Rng
    rate: Const[float] = 0.5
    calls: int
    worth: Callable[[Self, int], float]

    @kernel
    def bonus(self) -> float:
        return 0.0

    @kernel
    def worth(self, index: int) -> float:
        self.calls += 1
        return self.rate * self.amounts[index] + self.bonus()


class Generous(Tally):
    @kernel
    def bonus(self) -> float:
        return 100.0


@entry
def misuse(tally: Tally, way: int, index: int) -> float:
    if way == 0:
        return tally.amounts[index]
    if way == 1:
        tally.amounts[index] = 7.0
    if way == 2:
        return weighted_sum(part(tally.amounts, 0, index), tally.amounts, 0.0)
    if way == 3:
        clear(part(tally.amounts, index, 2))
    if way == 4:
        copy(part(tally.amounts, 0, index), tally.amounts)
    if way == 5:
        return 1 / index
    if way == 6:
        return random_below(tally.rng, 2)
    return 0.0


@entry
def total(tally: Tally) -> float:
    result = 0.0
    for index, amount in enumerate(tally.amounts):
        result += index * amount
    return result + sum(tally.amounts) + (max(tally.amounts) if len(tally.amounts) else 0)


@pytest.fixture(params=["compiled", "interpreted"])
def mode(request, monkeypatch):
    monkeypatch.setenv("ROLLSCOPE_DEBUG", "1" if request.param == "interpreted" else "0")
    return request.param


def test_spans_are_indexed_and_iterated_as_in_python(mode):
    tally = Tally(amounts=np.array([1.0, 2.0, 4.0]))
    assert [misuse(tally, 0, index) for index in (-1, -3, 1)] == [4, 1, 2]
    assert total(tally) == 10 + 7 + 4
    assert total(Tally()) == 0


@pytest.mark.parametrize(
    ("way", "index", "error", "source"),
    [
        (0, 3, "index 3 is out of range for 3 items", "return tally.amounts[index]"),
        (1, -4, "index -4 is out of range for 3 items", "tally.amounts[index] = 7.0"),
        (2, 2, "index 2 is out of range for 2 items, in weighted_sum", "return weighted_sum("),
        (3, 2, "2 items", "clear(part("),
        (3, -1, "-1", "clear(part("),
        (4, 2, "3 items", "copy(part("),
        (5, 0, "division by zero", "return 1 / index"),
        (6, 0, "'rng' was never set", "return random_below("),
    ],
)
def test_a_mistake_names_its_line_and_writes_nothing(mode, way, index, error, source):
    memory = np.arange(9.0)
    with pytest.raises((IndexError, ZeroDivisionError, ValueError), match=error) as caught:
        misuse(Tally(amounts=memory[3:6]), way, index)
    assert memory.tolist() == list(range(9))
    if mode == "compiled":
        assert re.search(r"\(test_users_kernels\.py, line \d+\)$", str(caught.value))
        assert source in caught.value.__notes__[0]
    else:
        assert any(source in str(frame.statement) for frame in caught.traceback if frame.name == "misuse")


def test_methods_fill_fields_and_subclasses_override_them(mode):
    plain, generous = (kind(amounts=np.array([8.0])) for kind in (Tally, Generous))
    assert (plain.rate, plain.bonus(), generous.bonus()) == (0.5, 0, 100)
    assert (plain.worth(plain, 0), generous.worth(generous, -1), generous.calls) == (4, 104, 1)


@pytest.mark.parametrize(
    ("heading", "line", "problem"),
    [
        ("(tally: Tally, n) -> int", "return n", "line 2: 'n' needs an annotation"),
        ("(tally: Tally)", "pass", "line 2: Say what this function returns"),
        ("(tally: list) -> int", "return 1", "line 2: 'tally' cannot be list"),
        ("(tally: Tally) -> int", "return tally.cals", "line 3: Tally has no field 'cals'"),
        ("(tally: Tally) -> None", "tally.cals = 1", "line 3: Tally has no field 'cals'"),
        ("(tally: Tally) -> None", "tally.rate = 1.0", "line 3: Compiled code cannot assign 'rate'"),
        ("(tally: Tally) -> None", "tally.calls = tally", "line 3: .*Tally"),
        ("(tally: Tally) -> int", "return nothing", "line 3: The name 'nothing' is not defined"),
        ("(tally: Tally) -> int", "return play()", "line 3: 'play' is plain Python"),
        ("(tally: Tally) -> int", "return len([tally.calls])", "line 3: Compiled code cannot make lists"),
        ("(tally: Tally) -> float", "return tally.amounts[1 / 2]", "line 3: An index must be a whole number"),
        ("(tally: Tally) -> float", "return tally.amounts[0, 1]", "line 3: A span has one index"),
        ("(tally: Tally) -> int", "return len(tally.amounts[1:])", "line 3: A span has no slices"),
        ("(tally: Tally) -> int", "tally.calls += 1", "line 3: This can end without a return"),
        ("(tally: Tally) -> int", "return random_below(tally, 2)", "line 3: random_below needs Rng for 'rng'"),
        ("(tally: Tally) -> int", "return random_below(2)", r"line 3: In this call of random_below\(rng, count\)"),
        ("(tally: Tally) -> float", "return np.random.random()", "line 3: .*cannot be seeded"),
        ("(tally: Tally) -> float", "return np.zeros(3)[0]", "line 3: Compiled code cannot make lists, arrays"),
        (
            "(tally: Tally) -> int",
            "return np.argmax(tally.amounts)",
            "line 3: Compiled code cannot call NumPy's argmax",
        ),
        ("(tally: Tally) -> int", "return tally.amounts.argmax()", "line 3: A span has no 'argmax'"),
        ("(tally: Tally) -> None", "tally.amounts *= 0.5", "line 3: A span has no arithmetic"),
        ("(tally: Tally) -> float", "return sum(x for x in tally.amounts)", "line 3: .*no generators"),
        ("(tally: Tally) -> None", "tally.calls += 0.5", "line 3: 'calls' is an int, and would lose"),
        ("(counts: Span[int]) -> None", "counts[0] /= 2", "line 3: An item of this span is an int"),
        ("(counts: Span[int], n: int) -> None", "counts[n] = 0.5", "line 3: An item of this span is an int"),
        ("(tally: Tally) -> int", "return tally.calls / 2", "line 3: The result is an int"),
        ("(tally: Tally) -> int", "return random_below(tally.rng, count=2.5)", "line 3: The parameter 'count' is an"),
        ("(tally: Tally) -> float", "return tally.worth(0.5)", "line 3: The parameter 'index' is an int"),
        ("(tally: Tally) -> int", "return wrong(tally)", "line 2: A compiled function cannot call itself"),
    ],
)
def test_code_that_cannot_be_compiled_is_explained(tmp_path, heading, line, problem):
    file = tmp_path / "mine.py"
    file.write_text(f"@entry\ndef wrong{heading}:\n    {line}\n")
    names = globals() | {"play": lambda: 0}
    with pytest.raises(KernelError, match=rf"^mine\.py, {problem}"):
        exec(compile(file.read_text(), file, "exec"), names)
        names["wrong"].load()


def test_whole_numbers_that_are_meant_and_numpys_scalar_functions_compile():
    @entry
    def rounded(tally: Tally, value: float) -> int:
        tally.calls, tally.amounts[0] = round(np.exp(value)), 3
        return int(value) + np.int64(np.pi)

    tally = Tally(amounts=np.zeros(1))
    assert (rounded(tally, 1.5), tally.calls, tally.amounts[0]) == (4, 4, 3)


def test_a_misspelt_method_is_refused_and_a_helper_with_a_similar_name_is_not():
    class Hooked(Struct):
        begin_playout: Callable[[Self], None]

    with pytest.raises(KernelError, match="Did you mean 'begin_playout'"):

        class Misspelt(Hooked):
            @kernel
            def begin_rollout(self) -> None:
                pass

    class Helped(Hooked):
        @kernel
        def begin_rollout(self) -> None:
            pass

        @kernel
        def run(self) -> None:
            self.begin_rollout()


def test_a_struct_refuses_what_would_corrupt_it():
    with pytest.raises(TypeError, match="needs a Rng"):
        Tally(rng=Tally())
    with pytest.raises(TypeError, match=r"Tally\.amounts needs a numpy array"):
        Tally(amounts=[1.0])
    with pytest.raises(TypeError, match="cannot be list"):
        type("Odd", (Struct,), {"__annotations__": {"items": list}})
    with pytest.raises(TypeError, match="Tally has that one"):
        type("Clash", (Tally,), {"__annotations__": {"amounts": int}})
    with pytest.raises(TypeError, match="be @compiled"):
        type("Slow", (Tally,), {"worth": lambda self, index: 0.0})


def test_a_kernel_that_is_defined_again_runs_its_new_code():
    for amount in (1, 2):

        class Box(Struct):
            @kernel
            def held(self) -> int:
                return amount  # noqa: B023

        assert Box().held() == amount
