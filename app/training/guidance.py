"""What to do next in the Train tab, in a sentence."""

from ..problems import counted
from .live_game import LiveGame
from .messages import RunPhase
from .worker import TrainingWorker

TEST_LEVEL = "This is a test level, so your play here never enters the memory."


def next_step(live: LiveGame, worker: TrainingWorker | None) -> str:
    if live.is_persons_turn:
        return _while_playing(live, worker)
    if worker is None:
        return "Press Start. The agent learns by itself, and you can step in at any time."
    run = worker.snapshot
    if worker.wanted is RunPhase.ENDED:
        return "This run has ended. Start another, or resume one from Runs."
    if run.policy is None:
        return "The run is starting…"
    if worker.wanted is RunPhase.PAUSED and not live.is_reviewing:
        return "Training is paused. Press Resume to go on."
    if not worker.learner.takes_demonstrations:
        return f"{worker.learner.label} learns by itself. Its newest policy is playing."
    if live.is_reviewing:
        return _while_reviewing(live)
    if run.lost_games:
        return "Click a game that it lost, under Teach, and show it what to do."
    return "Its newest policy is playing. Press H to take over."


def _while_playing(live: LiveGame, worker: TrainingWorker | None) -> str:
    if worker is not None and not worker.learner.takes_demonstrations:
        return f"Your moves are saved, but {worker.learner.label} does not learn from them."
    if worker is None or worker.wanted is RunPhase.ENDED:
        return "Your moves are saved. DQN starts from them, unless it is tested on this level."
    if live.game is not None and worker.snapshot.is_test(live.game):
        return TEST_LEVEL
    if worker.wanted is RunPhase.PAUSED:
        return "Training is paused. It learns from your moves once you press Resume."
    steps = report.demonstration_steps if (report := worker.snapshot.report) else 0
    return f"Your moves enter its memory, which has {counted(steps, 'demonstrated step')}. H hands back."


def _while_reviewing(live: LiveGame) -> str:
    history = live.session.snapshot.history
    for correction in live.corrections.latest:
        branch = correction.branch
        if history and branch.game is history.game and branch.seed == history.seed and correction.now:
            start = f"From where you took over, at tick {correction.state.tick:,}, it"
            if correction.now.gets_through:
                return f"{start} {correction.now}. R goes on to new games."
            return f"{start} {correction.now}. It keeps trying."
    return "Drag the timeline back to before it went wrong, then press H to take over."
