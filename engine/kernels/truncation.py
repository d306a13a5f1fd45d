"""Refuses a user's code that puts a float where an int is declared. numba would drop the fraction in silence."""

from collections.abc import Iterator
from typing import Any

from numba import types
from numba.core import ir
from numba.core.errors import TypingError
from numba.core.rewrites.registry import Rewrite, register_rewrite

from .internals import Checks
from .numba_types import FunctionType, KernelType, SpanType, StructType, field_type


@register_rewrite("after-inference")
class _TruncationCheck(Rewrite):
    """It rewrites nothing."""

    def __init__(self, state: Any) -> None:
        self._state = state

    def match(self, func_ir: Any, block: Any, typemap: Any, calltypes: Any) -> bool:  # pyright: ignore
        if getattr(func_ir.func_id.func, "checks", None) is Checks.AS_PYTHON:
            for step in block.body:
                for place, declared, value in self._transfers(step):
                    if isinstance(declared, types.Integer) and isinstance(typemap[value.name], types.Float):
                        advice = "Declare it as a float or, if a whole number is meant, use int() or round()."
                        raise TypingError(
                            f"{place} is an int, and would lose this float's fraction. {advice}", step.loc
                        )
        return False

    def _transfers(self, step: Any) -> Iterator[tuple[str, Any, Any]]:
        """The places with a declared type that this instruction gives a value to: their names, types and values."""
        typemap = self._state.typemap
        if isinstance(step, ir.SetAttr) and isinstance(struct := typemap[step.target.name], StructType):
            yield f"'{step.attr}'", field_type(struct, step.attr), step.value
        elif isinstance(step, ir.SetItem | ir.StaticSetItem) and isinstance(
            span := typemap[step.target.name], SpanType
        ):
            yield "An item of this span", span.item, step.value
        elif isinstance(step, ir.Assign) and isinstance(expression := step.value, ir.Expr):
            if expression.op == "cast":  # of what is returned
                yield "The result", self._state.return_type, expression.value
            elif expression.op == "call" and isinstance(typemap[expression.func.name], KernelType | FunctionType):
                yield from self._arguments(expression)

    def _arguments(self, call: Any) -> Iterator[tuple[str, Any, Any]]:
        signature, keywords = self._state.calltypes[call], dict(call.kws)
        names = list(signature.pysig.parameters) if signature.pysig else [None] * len(signature.args)
        for position, (name, declared) in enumerate(zip(names, signature.args, strict=True)):
            if value := call.args[position] if position < len(call.args) else keywords.get(name):
                yield f"The parameter '{name}'" if name else f"Parameter {position + 1}", declared, value
