"""How compiled code is written here: structs, spans and three decorators. See docs/architecture.md."""

from .faults import KernelError
from .intrinsics import (
    clear,
    clock_ns,
    copy,
    lowest_bit,
    part,
    pick,
    prefetch,
    shift_right,
    trunc,
    view_like,
    wrapping_add,
    wrapping_multiply,
)
from .jit import Entry, Kernel, apart, entry, inline, kernel, scalar_entry
from .structs import Const, Span, Struct, array_of, f32, f64, flag, i8, i16, i32, i64, u8, zeros
