"""Keeping the best plan: it is checked again in every tick, and drafts race against it on the same dice."""

from ...engine.kernels import Span, Struct, clear, entry, f64, flag, i32, kernel
from ...engine.kernels.rng import random_below, random_bits
from ...engine.model import LOSS, WIN
from .plans import Judge, Plan, play
from .simulator import spent
from .variation import adopt, choose_detour, make_lawful, vary

REVIEW, OFFER, IMPROVE = range(3)
MARGIN = 1e-4  # by which a draft must lead
OLD_EVIDENCE = 0.3  # the weight of a lead on the dice that a draft was picked on, beside its lead on fresh ones


class Contest(Struct):
    judge: Judge
    best: Plan
    draft: Plan
    checked: flag  # whether the best plan has been played on all of this tick's dice
    value: f64  # of the best plan
    wins: i32  # samples in which it wins
    losses: i32  # samples in which it loses within the horizon
    notice: i32  # ticks within which a setback is worth a longer search
    setbacks: i32  # samples in which it loses, or loses points, that soon
    clear_run: f64  # mean ticks before a setback, or the horizon, when it was first played on this tick's dice
    drafts: Span[i32]  # [action codes] how many were tried with this first move
    shortfalls: Span[f64]  # [action codes] the least by which one of them fell short of the best plan


@entry
def hold(contest: Contest, task: int, patience: int) -> int:
    """Do one task, and return how many drafts were accepted. One entry serves all three, to be compiled once.

    REVIEW plays the best plan on fresh dice. OFFER races the draft as it stands. IMPROVE races variations, until
    `patience` of them in a row have failed against a plan that meets no setback soon.
    """
    if task == REVIEW:
        _review(contest)
        return 0
    if task == OFFER:
        make_lawful(contest.judge, contest.draft)
        return int(_race(contest, 0, True))
    choose_detour(contest.judge)
    accepted = failed = 0
    while not spent(contest.judge.sim) and failed < patience * (8 * (1 + contest.losses) if contest.setbacks else 1):
        sample = _telling_sample(contest)
        vary(contest.judge, contest.best, contest.draft, contest.best.outcomes[sample].setback)
        if _race(contest, sample, False):
            accepted += 1
        else:
            failed += 1
    return accepted


@kernel
def _review(contest: Contest) -> None:
    judge = contest.judge
    clear(contest.drafts)
    make_lawful(judge, contest.best)
    contest.checked = False
    for sample in range(judge.samples):
        judge.seeds[sample] = random_bits(judge.sim.rng)
        if not play(judge, contest.best, sample):
            if sample == 0:
                return
            judge.samples = sample
            break
    contest.checked, contest.clear_run = True, 0.0
    for sample in range(judge.samples):
        setback = contest.best.outcomes[sample].setback
        contest.clear_run += (setback if setback >= 0 else judge.horizon) / judge.samples
    _sum_up(contest)
    _trim(contest)


@kernel
def _trim(contest: Contest) -> None:
    """Drop the moves beyond the horizon that served no purpose in any sample."""
    needed = contest.judge.horizon
    for sample in range(contest.judge.samples):
        needed = max(needed, contest.best.outcomes[sample].useful)
    contest.best.length = min(contest.best.length, needed)


@kernel
def _sum_up(contest: Contest) -> None:
    contest.value, contest.wins, contest.losses, contest.setbacks = 0.0, 0, 0, 0
    for sample in range(contest.judge.samples):
        outcome = contest.best.outcomes[sample]
        contest.value += outcome.value / contest.judge.samples
        contest.wins += outcome.status == WIN
        contest.losses += outcome.status == LOSS and outcome.ticks <= contest.judge.horizon
        contest.setbacks += 0 <= outcome.setback < contest.notice and outcome.status != WIN


@kernel
def _telling_sample(contest: Contest) -> int:
    """The worse for the best plan of two random samples: a draft that is no better there is dropped at once."""
    rng, outcomes = contest.judge.sim.rng, contest.best.outcomes
    one, other = random_below(rng, contest.judge.samples), random_below(rng, contest.judge.samples)
    return one if outcomes[one].value < outcomes[other].value else other


@kernel
def _race(contest: Contest, first: int, to_the_end: bool) -> bool:
    """Play the draft on each sample while it leads, then both plans on fresh dice. Adopt it if it still leads."""
    judge, best, draft = contest.judge, contest.best, contest.draft
    lead = 0.0
    for done in range(judge.samples):
        sample = (first + done) % judge.samples
        if not play(judge, draft, sample):
            return False
        lead += draft.outcomes[sample].value - best.outcomes[sample].value
        if lead < MARGIN and (not to_the_end or done == judge.samples - 1):
            _note(contest, -lead / (done + 1))
            return False
    lead *= OLD_EVIDENCE
    for done in range((judge.samples + 1) // 2 if judge.samples > 1 else 0):
        sample = (first + done) % judge.samples
        seed, judge.seeds[sample] = judge.seeds[sample], random_bits(judge.sim.rng)
        if not play(judge, best, sample):
            judge.seeds[sample] = seed
            break
        if not play(judge, draft, sample):
            break
        lead += draft.outcomes[sample].value - best.outcomes[sample].value
    _note(contest, -lead / judge.samples)
    if lead > 0:
        for action in range(len(contest.shortfalls)):
            contest.shortfalls[action] += lead / judge.samples
        contest.shortfalls[best.moves[0]] = lead / judge.samples
        adopt(best, draft)
        _trim(contest)
    _sum_up(contest)
    return lead > 0


@kernel
def _note(contest: Contest, shortfall: float) -> None:
    action = contest.draft.moves[0]
    if contest.drafts[action] == 0 or shortfall < contest.shortfalls[action]:
        contest.shortfalls[action] = max(shortfall, 0.0)
    contest.drafts[action] += 1
