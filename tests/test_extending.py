"""The architecture page's game and rollout policy, each from one file outside the project."""

import csv
import pickle

import numpy as np
import pytest

from rollscope.app.cli import main
from rollscope.app.experiments import ExperimentResults
from rollscope.controllers import make_controller, missing_capability
from rollscope.controllers.mcts import Mcts
from rollscope.engine import RollscopeError, available_games, list_levels, load_game, load_source, play_episode
from rollscope.engine.drawing import Renderer
from rollscope.engine.kernels import Span, entry, f32
from rollscope.learners.bias import Evaluator, RolloutPolicy, Simulation
from support.examples import example

SEEKER = """
class Seeker:
    def decide(self, state):
        return {0: "NIL", 1: "RIGHT", 2: "RIGHT", 3: "leap", 4: "LEAP"}.get((state.ball - state.paddle) % 7, "LEFT")
"""


def test_a_python_game_steps_copies_forks_and_draws(catch):
    assert (available_games()["catch"], list_levels("catch"), catch.players) == ("catch:Catch", (0,), 1)
    state = catch.start(4)
    twins = [state.copy(), pickle.loads(pickle.dumps(state)), load_source(catch.source).start(4)]
    forks = [state.fork(seed) for seed in range(20)]
    for each in (state, *twins, *forks):
        each.paddle = (each.ball - 3) % 7
        for action in ("LEAP", "UP", "nil", "NIL", "NIL"):
            each.step(action)
        assert (each.tick, each.score, each.reward, each.status) == (5, 1, 1, "running")
    assert {twin.ball for twin in twins} == {state.ball}
    assert len({fork.ball for fork in forks}) > 3
    assert state.draw().shape == (192, 224, 3)
    np.testing.assert_array_equal(Renderer(catch, 8).draw(state), state.draw()[::4, ::4])
    with pytest.raises(RollscopeError, match="Unknown action 'JUMP'"):
        state.step("JUMP")


def test_what_a_game_lacks_is_named(catch):
    assert [
        name for name in ("human", "random", "mcts", "planner", "dqn", "fvi") if not missing_capability(name, catch)
    ] == ["human", "random"]
    with pytest.raises(RollscopeError, match="MCTS needs a compiled forward model, which catch does not have"):
        make_controller("mcts", catch)
    with pytest.raises(RollscopeError, match="a list of sprites"):
        catch.start().observe()
    with pytest.raises(RollscopeError, match="no level 1"):
        load_game("catch", 1)


def test_a_person_plays_its_own_action_by_the_key_that_it_binds(catch):
    human = make_controller("human", catch)
    human.keys.press("USE")
    assert human.decide(catch.start()).action == "LEAP"


def wins(folder):
    with (folder / "episodes.csv").open(encoding="utf-8") as file:
        return [(row["controller"], row["status"]) for row in csv.DictReader(file)]


def test_agents_are_compared_on_a_python_game(catch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seeker.py").write_text(SEEKER)
    options = ["--repeats", "2", "--jobs", "1", "--out", str(tmp_path / "out")]
    assert main(["eval", "--games", "catch", "--controllers", "seeker.py", "random", *options]) == 0
    assert sorted(wins(tmp_path / "out")) == [("random", "loss")] * 2 + [("seeker.py", "win")] * 2
    replay = ExperimentResults.read(tmp_path / "out").recording(0).branch
    assert (replay.status, replay.score) == ("win", 10)
    assert "6" in ExperimentResults.read(tmp_path / "out").outcome(0).actions, "the code of LEAP"


@pytest.mark.parametrize("controller", ["mcts", "sticky.py"])
def test_a_controller_that_cannot_play_one_of_the_games_is_refused_before_any(catch, tmp_path, capsys, controller):
    name = str(example(controller, tmp_path)) if controller.endswith(".py") else controller
    assert main(["eval", "--games", "zelda", "catch", "--controllers", name, "--out", str(tmp_path / "out")]) == 1
    assert "needs a compiled forward model, which catch does not have" in " ".join(capsys.readouterr().err.split())
    assert not (tmp_path / "out" / "journal.jsonl").exists()


def test_a_rollout_policy_in_one_file_is_an_agent_whose_rollouts_travel(tmp_path):
    game, reach = load_game("butterflies"), {}
    for name in (example("sticky.py", tmp_path), "mcts"):
        agent = make_controller(name, game, iterations=300)
        agent.explain = True
        reach[name == "mcts"] = np.count_nonzero(agent.decide(game.start(1)).trails.visits)
        assert next(play_episode(game.start(1), agent.decide)).decision.iterations == 300
        agent.close()
    assert reach[False] > reach[True]


@entry
def favour_the_second(evaluator: Evaluator, simulation: Simulation, priors: Span[f32]) -> None:
    for choice in range(len(priors)):
        priors[choice] = 0.6 if choice == 1 else 0.1


@entry
def choose_too_much(policy: RolloutPolicy, simulation: Simulation) -> int:
    return len(simulation.codes)


@pytest.mark.bounds
def test_visits_follow_the_priors_where_all_moves_are_worth_the_same():
    class Guided(Mcts):
        def new_parts(self):
            return RolloutPolicy(), Evaluator(fill_priors=favour_the_second)

    game = load_game("zelda")
    decision = Guided(game, 0, Mcts.Settings(iterations=1000, depth=1)).decide(game.start())
    assert decision.action == game.actions[1]
    np.testing.assert_allclose(decision.values.visits, [100, 600, 100, 100, 100], atol=5)


def test_a_choice_that_the_game_lacks_is_an_error():
    class Wild(Mcts):
        def new_parts(self):
            return RolloutPolicy(choose=choose_too_much), Evaluator()

    game = load_game("zelda")
    with pytest.raises(IndexError, match="does not have"):
        Wild(game, 0, Mcts.Settings(iterations=5)).decide(game.start())
