"""The curves of the Train tab's main plot."""

import itertools

from ...learners.reports import RunProgress

TRAINING, TEST, VARIED = "training levels", "test levels", "new variations"
_PREFIXES = {TRAINING: "", TEST: "test_", VARIED: "varied_"}  # of an evaluation's `wins` and `games`


def win_rates(progress: RunProgress, along: str) -> dict[str, tuple[list[float], list[float]]]:
    """The x and the per cent won, for each kind of level that the run is evaluated on."""
    curves = {}
    for name, prefix in _PREFIXES.items():
        if played := [each for each in progress.evaluations if getattr(each, f"{prefix}games")]:
            rates = [100 * getattr(each, f"{prefix}wins") / getattr(each, f"{prefix}games") for each in played]
            curves[name] = [getattr(each, along) for each in played], rates
    return curves


def demonstrated_at(progress: RunProgress, along: str) -> list[float]:
    """Where demonstrated play entered the memory: the last sample before each rise, or 0 for what it began with."""
    counts = [
        (0, 0),
        *((getattr(each, along), getattr(each, "demonstration_steps", None)) for each in progress.history),
    ]
    rises = (x for (x, old), (_, new) in itertools.pairwise(counts) if old is not None and (new or 0) > old)
    return list(dict.fromkeys(rises))
