"""What a recording keeps of a search's priors, gauges and rollout policy."""

import dataclasses

import numpy as np
import pytest

from rollscope.engine import Decision
from rollscope.engine.decision import ActionValues, RolloutMap
from rollscope.engine.recording import Recording, load_recording, save_recording
from rollscope.engine.recording.packing import pack, unpack
from support.recordings import assert_same_decision, corridor

MAP = RolloutMap(np.array([2, 3]), np.array([[2, 0]]), np.array([[0.25, 0.75]]), np.ones((3, 4, 2), int))


def explained(sigma):
    values = ActionValues(("LEFT", "RIGHT"), np.zeros(2), np.array([1, 2]), priors=np.array([0.1, 0.9]))
    gauges = {"σ": sigma, "error": np.nan}
    return Decision("NIL", values=values, gauges=gauges, weights_note="The rows are alike.", rollout_map=MAP)


def test_they_are_saved_and_gauges_follow_each_branch(tmp_path):
    recording = Recording(corridor(), 0)
    for tick, sigma in ((0, 1.0), (1, 2.0), (2, 3.0), (1, 9.0)):
        recording.play(tick, explained(sigma), "es")
    save_recording(recording.snapshot(), tmp_path / "a.rollscope")
    first, second = load_recording(tmp_path / "a.rollscope").branches
    assert_same_decision(first.decision_at(2), explained(3.0))
    assert first.gauge_history("es", "σ").values.tolist() == [[1], [2], [3]]
    assert second.gauge_history("es", "σ").values.tolist() == [[1], [9]]


@pytest.mark.parametrize(
    "change", [{"actions": np.array([2, 99])}, {"cells": np.ones((2, 2), int)}, {"samples": np.ones(3, int)}]
)
def test_a_rollout_map_that_cannot_be_drawn_is_refused(change):
    with pytest.raises(ValueError, match="rollout_map"):
        unpack(pack(Decision("NIL", rollout_map=dataclasses.replace(MAP, **change))), "NIL", corridor())
