"""Every use of a private interface of numba or CPython. docs/architecture.md says what each one buys."""

import ctypes
import enum
import pickle
import sys
import types
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, compiler, config, lowering, serialize
from numba.core import ir as numba_ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import register_pass
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target
from numba.core.typed_passes import NativeLowering

from ..garbage import collector_paused
from .faults import FRAME, NOTE_SYMBOL

CHECKS_BOUNDS = bool(config.BOUNDSCHECK)  # pyright: ignore[reportAttributeAccessIssue]

# The function behind time.perf_counter_ns, which needs no GIL. It is public from Python 3.13.
CLOCK_FILLS_ARGUMENT = sys.version_info >= (3, 13)
CLOCK_SYMBOL = "rollscope_clock"
_CLOCK = ctypes.pythonapi["PyTime_PerfCounterRaw" if CLOCK_FILLS_ARGUMENT else "_PyTime_GetPerfCounter"]
binding.add_symbol(CLOCK_SYMBOL, ctypes.cast(_CLOCK, ctypes.c_void_p).value)

_target: Any = cpu_target.target_context
_typing: Any = cpu_target.typing_context


class _Library(JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        """numba would also set up its passes for each function that is only declared, and count references."""
        ll_module.data_layout = self._codegen._data_layout
        for function in ll_module.functions:
            if not function.is_declaration:
                passes = self._codegen._pass_builder()
                passes.getFunctionPassManager().run(function, passes)


class InnerLibrary(_Library):
    """Code that only ends up in an entry. numba would link, optimise and assemble it again at each call depth."""

    def finalize(self) -> None:
        for function in _exported(self._final_module):
            function.linkage = "linkonce_odr"
        self._reload_init.update(*(callee._reload_init for callee in self._linking_libraries))
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            whole, *callees = reversed(_callees_first(self, {}).values())  # the linker takes only what is called so far
            self._shared_module = whole.clone()
            for callee in callees:
                self._shared_module.link_in(callee, preserve=True)
        return self._shared_module


def _callees_first(library: Any, modules: dict[Any, Any]) -> dict[Any, Any]:
    """Add the module of `library` to `modules`, after those of all that it calls."""
    if not isinstance(library, InnerLibrary):
        modules.setdefault(library, library._get_module_for_linking())
    elif library not in modules:
        for callee in library._linking_libraries:
            _callees_first(callee, modules)
        modules[library] = library._final_module
    return modules


def _exported(module: Any) -> list[Any]:
    return [each for each in module.functions if not each.is_declaration and each.linkage == binding.Linkage.external]


class EntryLibrary(_Library):
    """An entry with all that it calls. Once LLVM knows that nobody else calls those, it drops the status and the
    result's address that numba passes in every call, and the bodies that it has inlined everywhere."""

    unrolls = True

    def _optimize_final_module(self) -> None:
        module = self._final_module
        for function in module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = "internal"
        options = binding.create_pipeline_tuning_options(speed_level=3 if self.unrolls else 2)
        options.loop_unrolling = options.loop_vectorization = options.loop_interleaving = self.unrolls
        options.slp_vectorization = False
        for _ in range(2):  # the first round's inlining shows the second which calls cannot fail
            passes = binding.create_pass_builder(self._codegen._tm, options)
            passes.getModulePassManager().run(module, passes)

    def _get_module_for_linking(self) -> Any:
        """numba stores this beside the machine code. Nothing links an entry, so its names are enough, and load fast."""
        names, shape = ir.Module(), ir.FunctionType(ir.VoidType(), [])
        for function in _exported(self._final_module):
            ir.IRBuilder(ir.Function(names, shape, function.name).append_basic_block()).ret_void()
        return binding.parse_assembly(str(names))


class Checks(enum.Enum):
    NONE = enum.auto()
    STRICT = enum.auto()  # an index must be from 0 to the length
    AS_PYTHON = enum.auto()  # a user's code: a negative index counts from the end, and dividing by zero raises


def checks_in(builder: Any) -> Checks:
    """Those of the function being built. One that numba's own `njit` compiles is taken for a user's."""
    return getattr(builder, "checks", Checks.AS_PYTHON)


def leave_note(context: Any, builder: Any, text: str, first: Any, second: Any) -> None:
    """Emit a call that tells `faults` why the function is failing."""
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, first.type, second.type])
    take_note = cgutils.get_or_insert_function(builder.module, shape, NOTE_SYMBOL)
    take_note.attributes.add("cold")
    builder.call(take_note, [context.insert_const_string(builder.module, text), first, second])


class _Lower(lowering.Lower):
    """Tells the builder what to check, and has a user's function note its line wherever it can fail."""

    builder: Any

    def pre_lower(self) -> None:
        super().pre_lower()
        self._function = self.func_ir.func_id.func
        self.builder.checks, self.builder.kernel_name = self._function.checks, self._function.kernel_name

    def lower_inst(self, inst: Any) -> None:
        builder = self.builder
        first, known = builder.block, len(builder.function.blocks)
        try:
            super().lower_inst(inst)
        except NumbaError as error:
            error.loc = inst.loc  # pyright: ignore[reportAttributeAccessIssue]
            raise
        if builder.checks is Checks.AS_PYTHON and not isinstance(inst, numba_ir.Return):
            line = ir.IntType(64)(inst.loc.line - self._function.__code__.co_firstlineno)
            for block in (first, *builder.function.blocks[known:]):
                if isinstance(block.terminator, ir.Ret):
                    with builder.goto_block(block):
                        leave_note(self.context, builder, FRAME + builder.kernel_name, line, line)

    def return_exception(self, exc_class: Any, exc_args: Any = None, loc: Any = None) -> None:
        super().return_exception(exc_class, exc_args)  # with no line, which would go stale in the cache


@register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringPass(NativeLowering):
    _name = "rollscope_lowering"
    lowering_class = _Lower  # pyright: ignore[reportAssignmentType, reportIncompatibleMethodOverride]


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [(_LoweringPass if step is NativeLowering else step, text) for step, text in manager.passes]
        manager.finalize()
        return [manager]


def compile_function(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    result: Any,
    is_entry: bool,
    checks: Checks,
    name: str,
    symbol: str,
    unrolls: bool = True,
) -> Any:
    """numba's pipeline without its dispatcher. Only an entry gets machine code and a wrapper for Python."""
    labelled: Any = types.FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    labelled.__qualname__, labelled.checks, labelled.kernel_name = symbol, checks, name
    flags: Any = compiler.Flags()
    flags.nrt = False
    flags.error_model = "python" if checks is Checks.AS_PYTHON else "numpy"
    flags.no_cfunc_wrapper = True
    flags.no_cpython_wrapper = flags.no_compile = not is_entry
    flags.release_gil = is_entry
    flags.boundscheck = checks is not Checks.NONE
    library: Any = (EntryLibrary if is_entry else InnerLibrary)(_target.codegen(), function.__qualname__)
    library.unrolls = unrolls
    library.enable_object_caching()
    pipeline: Any = _Pipeline
    with global_compiler_lock, collector_paused():
        compiled = compiler.compile_extra(_typing, _target, labelled, arguments, result, flags, {}, library, pipeline)
    return compiled._replace(type_annotation="", metadata=None)  # they would keep every intermediate form alive


def type_of_intrinsic(intrinsic: Any) -> Any:
    _typing.refresh()
    return _typing.resolve_value_type(intrinsic)


def processor() -> tuple[str, ...]:
    """What the machine code is made for."""
    return _target.codegen().magic_tuple()


def to_bytes(compiled: Any) -> bytes:
    with global_compiler_lock:
        return serialize.dumps(compiled._reduce())


def from_bytes(content: bytes) -> Any:
    with global_compiler_lock:
        return compiler.CompileResult._rebuild(_target, *pickle.loads(content))
