"""What a recording keeps of a search's priors, gauges and rollout policy."""

import dataclasses
import random
import zlib

import numpy as np
import pytest
from safetensors import numpy as safetensors

from rollscope.engine import Decision
from rollscope.engine.decision import ActionValues, RolloutMap, Table
from rollscope.engine.recording import Recording, load_recording, save_recording
from rollscope.engine.recording.packing import pack, unpack
from rollscope.engine.recording.table_log import TableLog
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


@pytest.mark.parametrize("kind", ["i8", "i4", "i2", "u1", ">i4"])
def test_a_packed_decision_is_what_the_safetensors_library_would_write(kind):
    samples = np.arange(48).astype(kind).reshape(3, 8, 2)[:, ::2]
    odds = np.array([[np.nan, np.inf]], np.float32)
    changed = dataclasses.replace(MAP, samples=samples, probabilities=odds)
    packed = pack(dataclasses.replace(explained(1.0), rollout_map=changed, path=np.zeros((0, 2))))
    assert safetensors.save(safetensors.load(zlib.decompress(packed))) == zlib.decompress(packed)
    opened = unpack(packed, "NIL", corridor()).rollout_map
    assert opened.samples.tolist() == samples.tolist() and opened.probabilities.tolist() == [[0, 1]]


def test_branches_that_share_their_tables_never_see_each_others():
    rng, logs = random.Random(0), [(TableLog(), [])]
    for _ in range(60):
        log, values = rng.choice(logs)
        if rng.random() < 0.6:
            tick = rng.randint(0, len(values))
            logs.append((log := log.fork(tick), values := values[:tick]))
        for _ in range(rng.randrange(80)):
            values.append(rng.random())
            log.append(len(values) - 1, "es", Table(("row",), ("column",), np.array([values[-1:]])))
    for log, values in logs:
        assert log.history("es", "row", len(values)).values.ravel().tolist() == values
