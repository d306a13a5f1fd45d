import pytest

from rollscope.app.training.messages import Pace
from rollscope.app.training.pace import Pacer


def steps_after(pacer, times, at_once, steps=0):
    for now in times:
        while steps < pacer.goal(steps, now):
            steps += at_once
    return steps


@pytest.mark.parametrize("at_once", [1, 128, 5000])
def test_a_run_keeps_its_pace_however_many_steps_it_takes_at_once(at_once):
    pacer = Pacer()
    pacer.set(Pace(1000))
    assert 19_999 <= steps_after(pacer, [tick / 20 for tick in range(401)], at_once) < 20_000 + at_once


def test_a_pause_is_not_made_up_for():
    pacer = Pacer()
    pacer.set(Pace(1000))
    assert (pacer.goal(0, 0.0), pacer.goal(0, 60.0)) == (0, 250)


def test_no_pace_is_no_limit_but_the_last_step():
    pacer = Pacer()
    assert pacer.goal(5, 1.0) is None
    pacer.set(Pace(last_step=9))
    assert pacer.goal(5, 2.0) == 9
