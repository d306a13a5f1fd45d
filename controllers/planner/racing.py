"""Keeping the best plan: it is evaluated again in every tick, and candidates race against it on the same seeds."""

import numpy as np

from ...engine.kernels import Span, Struct, clear, entry, f64, flag, i32, kernel
from ...engine.kernels.rng import random_below, random_bits
from ...engine.model import LOSS, WIN
from . import tuning
from .mutation import choose_detour, copy_plan, mutate, repair
from .plans import MovePlan, PlanEvaluator, play
from .simulator import out_of_budget

EVALUATE, OFFER, IMPROVE = range(3)


class Race(Struct):
    evaluator: PlanEvaluator
    best: MovePlan
    candidate: MovePlan
    checked: flag  # whether the best plan has been played on all of this tick's seeds
    value: f64  # of the best plan
    wins: i32  # samples in which it wins
    losses: i32  # samples in which it loses within the horizon
    setback_window: i32  # ticks within which a setback is worth a longer search
    setbacks: i32  # samples in which it loses, or loses points, that soon
    safe_ticks: f64  # mean ticks before a setback, or the horizon, when it was first played on this tick's seeds
    candidates: Span[i32]  # [action codes] how many were tried with this first move
    shortfalls: Span[f64]  # [action codes] the least by which one of them fell short of the best plan

    def __init__(self, evaluator: PlanEvaluator, codes: int) -> None:
        super().__init__(evaluator=evaluator, best=MovePlan(), candidate=MovePlan())
        self.set(candidates=np.zeros(codes, np.int32), shortfalls=np.zeros(codes))


@entry
def run_race(race: Race, task: int, patience: int) -> int:
    """Do one task, and return how many candidates were accepted. One entry serves all three, to be compiled once.

    EVALUATE plays the best plan on fresh seeds. OFFER races the candidate as it stands. IMPROVE races mutations, until
    `patience` of them have failed against a plan that meets no setback soon.
    """
    if task == EVALUATE:
        _evaluate_best(race)
        return 0
    if task == OFFER:
        repair(race.evaluator, race.candidate)
        return int(_challenge(race, 0, True))
    choose_detour(race.evaluator)
    accepted = failed = 0
    while not out_of_budget(race.evaluator.sim) and failed < patience * _patience_factor(race):
        sample = _hard_sample(race)
        mutate(race.evaluator, race.best, race.candidate, race.best.outcomes[sample].setback)
        if _challenge(race, sample, False):
            accepted += 1
        else:
            failed += 1
    return accepted


@kernel
def _patience_factor(race: Race) -> int:
    return tuning.SETBACK_PATIENCE * (1 + race.losses) if race.setbacks else 1


@kernel
def _evaluate_best(race: Race) -> None:
    evaluator = race.evaluator
    clear(race.candidates)
    repair(evaluator, race.best)
    race.checked = False
    for sample in range(evaluator.samples):
        evaluator.seeds[sample] = random_bits(evaluator.sim.rng)
        if not play(evaluator, race.best, sample):
            if sample == 0:
                return
            evaluator.samples = sample
            break
    race.checked, race.safe_ticks = True, 0.0
    for sample in range(evaluator.samples):
        setback = race.best.outcomes[sample].setback
        race.safe_ticks += (setback if setback >= 0 else evaluator.horizon) / evaluator.samples
    _summarise(race)
    _trim(race)


@kernel
def _trim(race: Race) -> None:
    """Drop the moves beyond the horizon that served no purpose in any sample."""
    needed = race.evaluator.horizon
    for sample in range(race.evaluator.samples):
        needed = max(needed, race.best.outcomes[sample].useful)
    race.best.length = min(race.best.length, needed)


@kernel
def _summarise(race: Race) -> None:
    race.value, race.wins, race.losses, race.setbacks = 0.0, 0, 0, 0
    for sample in range(race.evaluator.samples):
        outcome = race.best.outcomes[sample]
        race.value += outcome.value / race.evaluator.samples
        race.wins += outcome.status == WIN
        race.losses += outcome.status == LOSS and outcome.ticks <= race.evaluator.horizon
        race.setbacks += 0 <= outcome.setback < race.setback_window and outcome.status != WIN


@kernel
def _hard_sample(race: Race) -> int:
    """The worse for the best plan of two random samples: a candidate that is no better there is dropped at once."""
    rng, outcomes = race.evaluator.sim.rng, race.best.outcomes
    one, other = random_below(rng, race.evaluator.samples), random_below(rng, race.evaluator.samples)
    return one if outcomes[one].value < outcomes[other].value else other


@kernel
def _challenge(race: Race, first: int, to_the_end: bool) -> bool:
    """Play the candidate on each seed while it leads, then both plans on fresh seeds. Adopt it if it still leads.

    Dropping a loser early is racing (Maron and Moore, 1994), here by the sign of the lead and with no confidence bound.
    """
    evaluator, best, candidate = race.evaluator, race.best, race.candidate
    lead = 0.0
    for done in range(evaluator.samples):
        sample = (first + done) % evaluator.samples
        if not play(evaluator, candidate, sample):
            return False
        lead += candidate.outcomes[sample].value - best.outcomes[sample].value
        if lead < tuning.MIN_LEAD and (not to_the_end or done == evaluator.samples - 1):
            _record_shortfall(race, -lead / (done + 1))
            return False
    lead *= tuning.OLD_SEED_WEIGHT
    for done in range((evaluator.samples + 1) // 2 if evaluator.samples > 1 else 0):
        sample = (first + done) % evaluator.samples
        seed, evaluator.seeds[sample] = evaluator.seeds[sample], random_bits(evaluator.sim.rng)
        if not play(evaluator, best, sample):
            evaluator.seeds[sample] = seed
            break
        if not play(evaluator, candidate, sample):
            break
        lead += candidate.outcomes[sample].value - best.outcomes[sample].value
    _record_shortfall(race, -lead / evaluator.samples)
    if lead > 0:
        for action in range(len(race.shortfalls)):
            race.shortfalls[action] += lead / evaluator.samples
        race.shortfalls[best.moves[0]] = lead / evaluator.samples
        copy_plan(best, candidate)
        _trim(race)
    _summarise(race)
    return lead > 0


@kernel
def _record_shortfall(race: Race, shortfall: float) -> None:
    action = race.candidate.moves[0]
    if race.candidates[action] == 0 or shortfall < race.shortfalls[action]:
        race.shortfalls[action] = max(shortfall, 0.0)
    race.candidates[action] += 1
