import random
import subprocess
import sys
import threading
from itertools import pairwise

import numpy as np
import pytest

from rollscope.app.session import Break, Observer, Phase, Session
from rollscope.controllers import Controller, make_controller
from rollscope.controllers.base import NoSettings
from rollscope.engine import Action, Decision, RollscopeError, load_game
from rollscope.engine.actions import ACTIONS
from support.sessions import field, hurry, random_command, settled, step


class Stepper(Controller):
    """Always plays one action, and says which state it was looking at and how many it has seen."""

    def __init__(self, game, action):
        super().__init__(game, 0, NoSettings())
        self.action, self.seen = action, 0

    def decide(self, state):
        self.seen += 1
        return Decision(self.action, iterations=self.seen, depth=state.tick)


class Stuck(Stepper):
    """Thinks until it is interrupted, and like a search forgets an interruption that came before it began."""

    def __init__(self, game):
        super().__init__(game, Action.UP)
        self.interrupted = threading.Event()

    def decide(self, state):
        self.interrupted.clear()
        assert self.interrupted.wait(120)
        return super().decide(state)

    def interrupt(self):
        self.interrupted.set()


class Faulty(Stepper):
    def decide(self, state):
        return 1 / 0 if state.tick == 3 else super().decide(state)


def factory(name, game, seed, **settings):
    if name.upper() in Action.__members__:
        return Stepper(game, Action(name.upper()))
    if name in ("stuck", "faulty"):
        return Stuck(game) if name == "stuck" else Faulty(game, Action.NIL)
    return make_controller(name, game, seed, **settings)


class Log(Observer):
    def __init__(self):
        self.events = []

    def played(self, move):
        self.events.append(move)

    def interrupted(self, reason):
        self.events.append(reason)


@pytest.fixture
def session():
    before = set(threading.enumerate())
    with Session(factory) as session:
        hurry(session)
        yield session
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def moves(branch):
    return [ACTIONS[code] for code in branch.actions]


def test_a_seed_plays_as_in_the_library_whatever_the_pauses_seeks_and_opinions(session):
    game = load_game("survivezombies")
    agent, state, expected = make_controller("mcts-q", game, 5, iterations=12), game.start(5), []
    for _ in range(30):
        expected.append(agent.decide(state).action)
        state.step(expected[-1])

    session.load(game, seed=5, controller="mcts-q")
    for tick in range(3, 33, 3):
        session.wait_until(lambda s, tick=tick: s.tick >= tick or s.state.status != "running")
        session.seek(1)
        session.ask_opinions(["mcts-q"])
        session.wait_until(lambda s: s.opinions[0].decision)
        session.seek(10**6)
        session.play()
    assert moves(session.snapshot.history.branch)[:30] == expected
    assert len(session.snapshot.history.branches) == 1


def test_every_snapshot_shows_the_decision_made_on_its_own_frame(session):
    session.load(field(), controller="left")
    seen = []
    session.wait_until(lambda s: seen.append(s) or s.tick >= 200)
    moving = [snapshot for snapshot in seen if snapshot.tick > 0 and snapshot.state.status == "running"]
    assert all(snapshot.decision.depth == snapshot.tick for snapshot in moving)
    session.seek(17)
    assert settled(session).decision.depth == 17


def test_a_switch_neither_waits_for_the_old_controller_nor_plays_its_move(session):
    session.load(field(), controller="stuck")
    session.wait_until(lambda s: s.settings and s.thinking_since)
    session.switch("left")
    branch = session.wait_until(lambda s: s.tick >= 3).history.branch
    assert set(moves(branch)) == {Action.LEFT}
    assert [span.controller for span in branch.spans] == ["left"]


def test_a_move_that_was_ready_is_dropped_at_a_switch(session):
    session.load(field(), controller="left", play=False)
    assert step(session, 2).decision.action == Action.LEFT
    session.switch("right")
    assert moves(step(session, 1).history.branch) == ["LEFT", "LEFT", "RIGHT"]


def test_a_controller_keeps_what_it_learned_until_a_restart(session):
    session.load(field(), controller="left", play=False)
    seen = step(session, 5).decision.iterations
    session.switch("right")
    step(session, 2)
    session.switch("left")
    assert settled(session).decision.iterations == seen + 1
    session.restart()
    snapshot = settled(session)
    assert (snapshot.tick, snapshot.decision.iterations, snapshot.phase) == (0, 1, Phase.PAUSED)
    session.reopen()
    assert settled(session).tick == 7


def test_playing_on_from_the_past_branches_and_replaying_does_not(session):
    session.load(field("..c.A...c"), controller="left", play=False)
    step(session, 4)
    session.seek(1)
    session.replay()
    assert len(session.wait_until(lambda s: s.phase is Phase.PAUSED and s.tick == 4).history.branches) == 1
    session.seek(0)
    assert len(step(session, 1).history.branches) == 1
    session.switch("right")
    original, branch = step(session, 2).history.branches
    assert (moves(original), moves(branch)) == (["LEFT"] * 4, ["LEFT", "RIGHT", "RIGHT"])
    session.switch_branch(0, 0)
    session.seek_mark(True)
    snapshot = settled(session)
    assert (snapshot.tick, snapshot.state.score, snapshot.decided_by) == (2, 1, "left")


def test_a_finished_game_pauses_and_a_restart_plays_again(session):
    session.load(field("p.A"), controller="left")
    snapshot = session.wait_until(lambda s: s.state.status == "loss")
    assert (snapshot.phase, snapshot.tick) == (Phase.PAUSED, 2)
    session.play()
    assert step(session, 1).tick == 2
    session.restart()
    assert session.wait_until(lambda s: s.state.status == "loss").history is not snapshot.history


def test_a_fault_stops_on_the_frame_that_caused_it_and_the_game_survives(session):
    session.load(field(), controller="faulty")
    snapshot = session.wait_until(lambda s: s.problem)
    assert (snapshot.tick, snapshot.phase) == (3, Phase.PAUSED)
    assert "ZeroDivisionError" in snapshot.problem.text
    assert "1 / 0" in snapshot.problem.text
    session.switch("left")
    assert step(session, 1).tick == 4


def test_a_controller_that_cannot_play_says_so_and_the_game_goes_on(session):
    session.set_speed(0.2)  # at top speed the game could end first
    session.load(field(), controller="left")
    session.wait_until(lambda s: s.tick > 0)
    session.switch("fvi")
    snapshot = session.wait_until(lambda s: s.problem)
    assert snapshot.problem.text.startswith("FVI cannot play here.")
    assert session.wait_until(lambda s: s.tick > snapshot.tick).controller == "left"


def test_a_game_that_does_not_load_leaves_the_present_one_playing(session):
    session.set_speed(0.2)  # at top speed the game could end first
    session.load(field(), controller="left")
    session.load("zeldaa")
    snapshot = session.wait_until(lambda s: s.problem)
    assert "Did you mean 'zelda'" in snapshot.problem.text
    assert (snapshot.state.game.name, snapshot.phase) == ("tiny", Phase.PLAYING)


def test_settings_apply_live_are_checked_and_outlast_the_game(session):
    session.load("zelda", controller="mcts", play=False)
    settled(session)
    session.configure("mcts", iterations=7)
    assert settled(session).decision.iterations == 7
    session.configure("mcts", iterations=0)
    assert "at least 1" in settled(session).problem.text
    session.load("frogs")
    assert settled(session).decision.iterations == 7


def test_thinking_longer_changes_no_tick_and_its_move_is_the_one_played(session):
    session.load("zelda", controller="mcts", play=False)
    session.think_longer(10)
    snapshot = settled(session)
    assert (snapshot.tick, snapshot.effort, snapshot.decision.iterations) == (0, 10, 120)
    assert step(session, 1).history.branch.decision_at(0).iterations == 120


def test_a_long_think_can_be_stopped(session):
    session.load(field(), controller="stuck", play=False)
    session.think_longer(10)
    session.hurry()
    assert settled(session).decision.action == Action.UP


def test_second_opinions_are_of_the_shown_state_and_end_with_it(session):
    session.load(field(), controller="left", play=False)
    step(session, 3)
    session.seek(2)
    session.ask_opinions(["right", "fvi", "mcts"])
    right, fvi, mcts = session.wait_until(lambda s: s.opinions[-1].decision).opinions
    assert (right.decision.depth, mcts.decision.iterations) == (2, 12)
    assert "Rapid Roll" in fvi.refusal
    session.seek(1)
    assert settled(session).opinions == ()


def test_explaining_is_collected_only_when_asked_for(session):
    session.load("zelda", controller="mcts", play=False)
    assert settled(session).decision.trails is None
    session.set_explain(True)
    assert step(session, 1).decision.trails.visits.sum() > 0


def test_a_person_gets_a_countdown_in_which_nothing_is_played(session):
    session.configure("human", countdown_s=10)
    session.load(field(), controller="human")
    snapshot = session.wait_until(lambda s: s.countdown)
    assert (snapshot.phase, snapshot.tick) == (Phase.COUNTDOWN, 0)
    session.pause_human()
    session.configure("human", countdown_s=0.01)
    session.wait_until(lambda s: s.settings.countdown_s < 1)
    session.play()
    assert session.wait_until(lambda s: s.tick > 0).history.branch.spans[0].controller == "human"


def test_a_puzzle_waits_for_each_key_even_without_the_focus(session):
    session.load("sokoban", controller="human")
    session.wait_until(lambda s: s.waits_for_key and s.phase is Phase.PLAYING)
    session.pause_human()
    for action in (Action.UP, Action.LEFT):
        session.keys.press(action)
        session.keys.release(action)
    session.wait_until(lambda s: s.tick == 2)
    assert moves(settled(session).history.branch) == ["UP", "LEFT"]


def test_an_observer_hears_each_move_once_and_every_break(session):
    session.observe(log := Log())
    session.load(field(), controller="left", play=False)
    step(session, 2)
    session.seek(1)
    session.switch("right")
    step(session, 1)
    session.close()
    session.wait_until(lambda s: s.phase is Phase.CLOSED)
    heard = [e if isinstance(e, Break) else (e.before.tick, e.action, e.after.tick, e.controller) for e in log.events]
    assert heard == [
        *(Break.NEW_GAME, (0, "LEFT", 1, "left"), (1, "LEFT", 2, "left"), Break.PAUSE, Break.REWIND, Break.SWITCH),
        *((1, "RIGHT", 2, "right"), Break.PAUSE, Break.CLOSE),
    ]


def test_an_observer_that_fails_pauses_the_game(session):
    class FullDisk(Observer):
        def played(self, move):
            raise RollscopeError("The disk is full.")

    session.observe(FullDisk())
    session.load(field(), controller="left")
    snapshot = session.wait_until(lambda s: s.problem)
    assert (snapshot.problem.text, snapshot.phase, snapshot.tick) == ("The disk is full.", Phase.PAUSED, 1)
    assert step(session, 1).tick == 2


def test_closing_does_not_wait_for_a_controller_that_is_thinking(session):
    session.load(field(), controller="stuck")
    session.wait_until(lambda s: s.settings and s.thinking_since)
    session.close()
    assert session.wait_until(lambda s: s.phase is Phase.CLOSED).tick == 0


@pytest.mark.parametrize("seed", range(4))
def test_random_commands_never_break_the_history_or_splice_moves(session, seed):
    rng = random.Random(seed)
    session.observe(log := Log())
    session.load("zelda")
    for _ in range(120):
        random_command(session, rng)
        if rng.random() < 0.5:
            snapshot = session.wait_until(lambda s: not s.phase.is_moving or s.decision or s.controller == "human")
            assert snapshot.problem is None or snapshot.problem.text.startswith("FVI cannot play here.")
            assert snapshot.state.fingerprint() == snapshot.history.branch.state_at(snapshot.tick).fingerprint()
    session.close()
    history = session.wait_until(lambda s: s.phase is Phase.CLOSED).history
    for branch in history.branches:
        state, scores = history.game.start(history.seed), [0]
        for action in moves(branch):
            state.step(action)
            scores.append(state.score)
        assert np.array_equal(scores, branch.scores)
    assert log.events[-1] is Break.CLOSE
    for first, second in pairwise(log.events):
        if not isinstance(first, Break) and not isinstance(second, Break):
            assert (first.after.data, first.controller) == (second.before.data, second.controller)


def test_memory_stays_flat_over_game_switches():
    code = (
        "import psutil; from rollscope.app.session import Session; s = Session()\n"
        "for turn in range(72):\n"
        "    name = ('mcts', 'planner', 'mcts-q')[turn % 3]; s.configure(name, iterations=5)\n"
        "    s.load(('zelda', 'frogs', 'aliens', 'chase')[turn % 4], controller=name, play=False)\n"
        "    s.wait_until(lambda s: s.decision, 500); print(psutil.Process().memory_info().rss >> 20)"
    )
    result = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True, check=True)
    megabytes = np.array(result.stdout.split(), int)
    assert np.median(megabytes[-12:]) - megabytes[:3].max() < 25


def test_watching_a_search_imports_neither_qt_nor_torch():
    code = (
        "import sys; from rollscope.app.session import Session; import rollscope.app.commands.play\n"
        "with Session() as s: s.load('zelda'); s.wait_until(lambda s: s.tick > 0, 500)\n"
        "print([name for name in ('PySide6', 'torch') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True).stdout.strip() == "[]"
