import math

import pytest

from rollscope.app.session import tick_timer

WINDOWS_STEP_S = 1 / 64


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def perf_counter(self):
            return self.now

    monkeypatch.setattr(tick_timer, "time", clock := Clock())
    return clock


@pytest.mark.parametrize("speed", [1, 2, 4, 16])
def test_waits_that_end_only_64_times_a_second_do_not_cap_the_speed(clock, speed):
    timer, ticks = tick_timer.TickTimer(), 0
    timer.set_speed(speed)
    timer.start()
    while clock.now < 10:
        if (wait_s := timer.wait_s()) > 0:
            clock.now = (math.floor((clock.now + wait_s) / WINDOWS_STEP_S) + 1) * WINDOWS_STEP_S
        timer.tick()
        ticks += 1
    assert ticks == pytest.approx(250 * speed, rel=0.01)


def test_a_slow_tick_is_not_made_up_for(clock):
    timer = tick_timer.TickTimer()
    timer.start()
    clock.now = 3.0
    timer.tick()
    assert timer.wait_s() == pytest.approx(0.02)
