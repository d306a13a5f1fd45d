"""When a search must stop. Ticks cost from nanoseconds to milliseconds, so the clock is read at a pace of its own."""

from ...engine.kernels import Span, Struct, clock_ns, flag, i64, inline, kernel

READING_GAP_NS = 20_000
MAX_STRIDE = 64


class SearchTimer(Struct):
    interrupted: Span[flag]  # [1] set by another thread, and shared by all of a controller's searches
    deadline_ns: i64
    ticks_left: i64  # when the countdown has run out
    expired: flag
    read_ns: i64  # when the clock was last read
    stride: i64  # ticks between readings
    countdown: i64


@kernel
def start_timer(timer: SearchTimer, deadline_ns: int, max_ticks: int) -> None:
    timer.deadline_ns, timer.expired = deadline_ns, False
    timer.read_ns = clock_ns()
    timer.stride = timer.countdown = 1
    timer.ticks_left = max_ticks - 1


@inline
def has_time(timer: SearchTimer) -> bool:
    """Call this once after each simulated tick."""
    timer.countdown -= 1
    return timer.countdown > 0 or _read_clock(timer)


@kernel
def _read_clock(timer: SearchTimer) -> bool:
    now = clock_ns()
    timer.stride = (
        min(2 * timer.stride, MAX_STRIDE) if now - timer.read_ns < READING_GAP_NS else (timer.stride + 1) // 2
    )
    timer.expired = now >= timer.deadline_ns or timer.interrupted[0] or timer.ticks_left <= 0
    timer.read_ns, timer.countdown = now, min(timer.stride, timer.ticks_left)
    timer.ticks_left -= timer.countdown
    return not timer.expired
