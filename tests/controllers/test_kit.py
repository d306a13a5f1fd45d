"""Compiled features, learners and whole searches in a user's file: the tutorial's, and `rhea`."""

import contextlib
import dataclasses
import importlib
import itertools
import linecache
import sys

import numpy as np
import pytest

from rollscope.controllers import AgentError, kit, make_controller
from rollscope.controllers.kit import Span, compiled
from rollscope.engine import RollscopeError, load_game, play_episode
from support.games import tiny_game
from support.processes import stopped_at
from support.tutorials import write_examples

pytestmark = pytest.mark.bounds

MAZE = """
    BasicGame
        SpriteSet
            goal > Portal
            pit > Immovable
        LevelMapping
            g > goal
            p > pit
        InteractionSet
            avatar wall > stepBack
            avatar EOS > stepBack
            goal avatar > killSprite scoreChange=1
            avatar pit > killSprite
        TerminationSet
            SpriteCounter stype=goal win=True
            SpriteCounter stype=avatar win=False
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    assert list(write_examples("compiled-agents.md", folder)) == ["directions.py", "sarsa.py", "flat.py", "debug.py"]
    return folder


@pytest.fixture(scope="module")
def tutorial(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        modules = [importlib.import_module(name) for name in ("directions", "sarsa", "flat")]
    yield {"sarsa": modules[1].SarsaMcts, "flat": modules[2].FlatMonteCarlo, "rhea": "rhea"}
    for module in modules:
        del sys.modules[module.__name__]


def decisions(controller, ticks, seed=1):
    episode = play_episode(controller.game.start(seed), controller.decide)
    return [move.decision for move in itertools.islice(episode, ticks)]


def plain(decision):
    return dataclasses.asdict(dataclasses.replace(decision, elapsed_ms=0))


def test_the_tutorials_sarsa_makes_the_textbooks_updates(tutorial):
    """Against the update as it is printed, with x over all actions, on the very rollouts that the search played."""
    state = tiny_game(MAZE, "p    \n  A g\np    ").start()
    game, alpha, gamma, decay = state.game, 0.1, 0.9, 0.8
    agent = make_controller(tutorial["sarsa"], game, alpha=alpha, depth=60)

    def x(at, action):
        offset, features = at.nearest()[[kind.name for kind in game.types].index("goal")], np.zeros((4, 3))
        features[game.actions.index(action)] = [1, *np.nan_to_num(offset / (np.abs(offset).sum() + game.block))]
        return features.ravel()

    checked = 0
    for number in range(1, 30):
        iteration = agent.trace_iteration(state, number)
        playout, future = iteration.playout, state.fork(iteration.playout.seed)
        if not playout.ending or len(playout.rollout) < 2:  # otherwise its last A′ is not among the moves
            continue
        for selection in playout.selections:
            future.step(selection.action)
        w, z, old_q = iteration.before.weights.values.T.ravel().copy(), 0.0, 0.0
        for action, following in itertools.zip_longest(playout.rollout, playout.rollout[1:]):
            now, score = x(future, action), future.score
            future.step(action)
            q, next_q = w @ now, w @ x(future, following) if following else 0.0
            delta = future.score - score + (0 if following else 10 * playout.ending) + gamma * next_q - q
            z = gamma * decay * z + (1 - alpha * gamma * decay * np.sum(z * now)) * now
            w += alpha * (delta + q - old_q) * z - alpha * (q - old_q) * now
            old_q = next_q
        np.testing.assert_allclose(iteration.after.weights.values.T.ravel(), w, atol=1e-12)
        checked += 1
    assert checked >= 5


@pytest.mark.parametrize("name", ["sarsa", "flat"])
def test_debugging_runs_the_users_code_as_python_and_plays_the_same(tutorial, name, monkeypatch):
    game, called = load_game("survivezombies"), set()
    expected = decisions(make_controller(tutorial[name], game, sim_ticks=60), 2)
    monkeypatch.setenv("ROLLSCOPE_DEBUG", "1")
    agent = make_controller(tutorial[name], game, sim_ticks=60)
    sys.setprofile(lambda frame, event, argument: called.add(frame.f_code.co_name))
    try:
        found = decisions(agent, 2)
    finally:
        sys.setprofile(None)
    np.testing.assert_equal(list(map(plain, found)), list(map(plain, expected)))
    assert called >= ({"measure", "pick", "learn_step"} if name == "sarsa" else {"iterate"})


def test_the_tutorials_debugging_script(tutorial, folder, monkeypatch, capsys):
    monkeypatch.setenv("ROLLSCOPE_DEBUG", "0")
    exec((folder / "debug.py").read_text("utf-8"), {})
    assert "constant" in capsys.readouterr().out


def test_a_file_streams_its_weights_is_stepped_through_and_names_its_mistakes(tmp_path):
    write_examples("compiled-agents.md", tmp_path)
    game, file, features = load_game("survivezombies"), tmp_path / "agent.py", tmp_path / "directions.py"
    file.write_text("from sarsa import SarsaMcts as Agent")
    code = features.read_text("utf-8")
    agent = make_controller(file, game, sim_ticks=500, alpha=0.05, timeout_s=120)
    try:
        agent.explain = True
        decision = agent.decide(game.start())
        assert (decision.simulated_ticks, decision.weights.columns) == (500, game.actions)
        assert "honey dx" in decision.weights.rows and decision.weights.values.any()
        iteration = agent.trace_iteration(game.start(), 7)
        assert (iteration.number, iteration.after.values.visits.sum()) == (7, 7)

        for old, new, problem in [
            (
                "[2 + 2",
                "[3 + 2",
                r"raised IndexError: index (\d+) is out of range for \1 items \(directions.py, line {}",
            ),
            (
                "sprite.present",
                "sprite.there",
                "cannot be compiled. directions.py, line {}: Nearest has no field 'there'",
            ),
        ]:
            features.write_text(code.replace(old, new), "utf-8")
            agent.reload()
            with pytest.raises(AgentError, match=problem.format(code[: code.index(old)].count("\n") + 1)) as caught:
                agent.decide(game.start())
            assert new in caught.value.traceback
    finally:
        agent.close()


def test_an_endless_compiled_loop_is_stopped_and_debugging_finds_its_line(folder, tmp_path, monkeypatch):
    code = (folder / "flat.py").read_text("utf-8")
    loop = "while self.depth: self.tries[0] += 1"
    (tmp_path / "endless.py").write_text(code.replace("kit.clear(self.tries)", loop), "utf-8")
    for debug, told in (("0", "ROLLSCOPE_DEBUG=1"), ("1", loop)):
        monkeypatch.setenv("ROLLSCOPE_DEBUG", debug)
        with contextlib.closing(make_controller(tmp_path / "endless.py", load_game("zelda"), timeout_s=120)) as agent:
            assert "did not answer" in stopped_at(told, agent, agent.game.start()).summary


@pytest.mark.parametrize("name", ["flat", "rhea"])
def test_a_whole_search_finds_the_goal_and_keeps_to_its_budget(tutorial, name):
    state = tiny_game(MAZE, "ppw \nA   \nppwg").start()
    agent = make_controller(tutorial[name], state.game, sim_ticks=2003)
    moves = list(itertools.islice(play_episode(state, agent.decide), 12))
    assert state.status == "win"
    assert {move.decision.simulated_ticks for move in moves} == {2003}
    agent.configure(sim_ticks=None, iterations=17)
    assert agent.decide(state.game.start()).iterations == 17


@pytest.mark.parametrize("name", ["flat", "rhea"])
def test_stepping_repeats_the_search_and_changes_no_decision(tutorial, name):
    game = load_game("survivezombies")
    agent, undisturbed = (make_controller(tutorial[name], game, iterations=30) for _ in range(2))
    agent.explain = undisturbed.explain = True
    state = game.start(3)
    for _ in range(3):
        agent.analyse(state, 2)
        decision = agent.decide(state)
        np.testing.assert_equal(plain(decision), plain(undisturbed.decide(state)))
        for number in (1, 2, 29, 30, 12):
            iteration = agent.trace_iteration(state, number)
            future = state.fork(iteration.playout.seed)
            for move in iteration.playout.moves:
                future.step(move)
            assert (iteration.number, len(iteration.playout.moves)) == (number, 10)
            if number == 30:
                np.testing.assert_equal(plain(iteration.after), plain(decision))
            if name == "flat":
                assert iteration.playout.reward == future.score - state.score
        state.step(decision.action)


def test_rhea_follows_its_best_plan_and_shows_its_population():
    agent = make_controller("rhea", tiny_game(MAZE, "A      g"), iterations=400, population=6, horizon=9)
    played = decisions(agent, 20)
    best = [np.nanmax(decision.values.values) for decision in played]
    assert len(played) <= 9 and best[-1] == 1e6 + 1
    assert all(later >= earlier / 0.95 - 1e-6 for earlier, later in itertools.pairwise(best))
    assert played[0].weights.values.shape == (9, 4)
    np.testing.assert_allclose(played[0].weights.values.sum(axis=1), 1)
    agent.configure(horizon=3)
    assert agent.decide(agent.game.start()).depth == 3


def test_a_users_setting_reaches_its_field_even_without_const():
    class Policy(kit.RolloutPolicy):
        alpha: float
        depth: int

    class Agent(kit.Mcts):
        class Settings(kit.SearchSettings):
            alpha: float = 0.25

        def new_parts(self):
            self.policy = Policy()
            return self.policy, kit.Evaluator()

    policy = make_controller(Agent, load_game("zelda"), depth=7).policy
    assert (policy.alpha, policy.depth) == (0.25, 0)


class BreadthFirst(kit.CompiledSearch):
    seen: Span[int]
    count: int
    done: int

    @compiled
    def begin_move(self) -> None:
        self.seen[self.remember()], self.count, self.done = kit.fingerprint(self.simulation), 1, 0

    @compiled
    def iterate(self) -> None:
        self.recall(self.done // self.actions)
        goes_on, key = self.play(self.done % self.actions), kit.fingerprint(self.simulation)
        for known in kit.part(self.seen, 0, self.count):
            goes_on &= known != key
        if goes_on:
            self.seen[self.remember()], self.count = key, self.count + 1
        self.done += 1
        if kit.outcome(self.simulation) == 1:
            self.report(1.0)
            self.stop()


class Solver(kit.SearchController):
    def new_search(self):
        return BreadthFirst(seen=np.zeros(100, int))


def test_a_search_can_go_on_from_remembered_states():
    game = tiny_game(MAZE, "Awg\n w \n   \nwww")
    solver = make_controller(Solver, game, iterations=1000)
    decision = solver.decide(game.start())
    assert decision.line == ("DOWN", "DOWN", "RIGHT", "RIGHT", "UP", "UP")
    with pytest.raises(RollscopeError, match="stops by itself"):
        solver.trace_iteration(game.start(), decision.iterations + 1)

    walled_in = tiny_game(MAZE, "Awg")
    with pytest.raises(
        IndexError, match=r"index (\d) is out of range for \1 items, in recall \(test_kit.py, line \d+\)"
    ):
        make_controller(Solver, walled_in, iterations=1000).decide(walled_in.start())


class Careless(kit.CompiledSearch):
    """It never asks whether `play` played."""

    moves: int
    value: float
    answer: int

    @compiled
    def iterate(self) -> None:
        end = kit.current(self.simulation).tick + self.moves
        while kit.current(self.simulation).tick < end:
            self.play(0)
        self.report(self.value)

    @compiled
    def choose(self) -> int:
        return self.answer


@pytest.mark.parametrize(
    ("level", "fields", "problem", "source"),
    [
        ("A w g", {"moves": 21}, "this loop never ends", "self.play(0)"),  # past the budget
        ("gA", {"moves": 2}, "this loop never ends", "self.play(0)"),  # past the game's end
        ("A w g", {"moves": 1, "value": np.nan}, "reported is NaN", "self.report(self.value)"),
        ("A w g", {"moves": 1, "answer": 4}, "'choose' gave 4", "def choose(self) -> int:"),
    ],
)
def test_a_careless_search_is_stopped_with_its_line(level, fields, problem, source):
    class Agent(kit.SearchController):
        def new_search(self):
            return Careless(**fields)

    game = tiny_game(MAZE, level)
    with pytest.raises((RuntimeError, ValueError, IndexError), match=problem) as caught:
        make_controller(Agent, game, sim_ticks=20).decide(game.start())
    assert linecache.getline(__file__, int(str(caught.value).rpartition(" ")[2].rstrip(")"))).strip() == source
