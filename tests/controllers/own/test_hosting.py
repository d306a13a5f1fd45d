"""The child's side, called in this process."""

import re
import sys
from textwrap import dedent

import numpy as np
import pytest

from rollscope.controllers import make_controller
from rollscope.controllers.own.answers import AgentMistake, as_decision
from rollscope.controllers.own.hosting import HostedAgent
from rollscope.controllers.own.loading import find_class, run_file
from rollscope.controllers.own.randomness import seed_generators
from rollscope.engine import Decision, load_game
from rollscope.engine.decision import Tree
from support.tutorials import write_examples

BUDGET = {"budget_ms": 40.0, "iterations": 24, "sim_ticks": None}


@pytest.fixture
def host(tmp_path, monkeypatch, game):
    for name in ("path", "argv", "meta_path"):
        monkeypatch.setattr(sys, name, getattr(sys, name)[:])

    def load(code, game=game, seed=0, **budget):
        seed_generators(seed)
        return HostedAgent(find_class(run_file(tmp_path / "a.py", dedent(code))), game, seed, BUDGET | budget)

    yield load
    sys.modules.pop("rollouts", None)


@pytest.fixture
def examples(tmp_path):
    return write_examples("agents.md", tmp_path)


def play(decide, state, ticks):
    while state.status == "running" and state.tick < ticks:
        decision = decide(state)
        state.step(decision.action)
    return state, decision


def test_the_tutorials_script_plays_its_first_agent(examples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(examples["play.py"], {})
    assert re.fullmatch(r"(win|loss) -?\d+\n", capsys.readouterr().out)
    assert len([line for line in examples["one_step.py"].splitlines()[1:] if line]) <= 10


@pytest.mark.parametrize("name", ["one_step.py", "seeker.py", "rollouts.py", "biased.py", "plans.py"])
def test_the_tutorials_agents_beat_random_play(examples, host, name):
    game = load_game("survivezombies")
    ours = baseline = 0
    for seed in range(3):
        agent = host(examples[name], game, seed)
        state, decision = play(lambda s, agent=agent: agent.move(s.fork(s.tick), None), game.start(seed), 80)
        ours += state.score
        baseline += play(make_controller("random", game, seed).decide, game.start(seed), 80)[0].score
    assert ours > baseline
    if name != "one_step.py":
        assert decision.values.actions == game.actions
    if name == "biased.py":
        assert (decision.iterations, decision.weights.columns) == (24, game.actions)
        assert np.abs(decision.weights.values).max() > 0


@pytest.mark.parametrize("name", ["rollouts.py", "biased.py", "plans.py"])
def test_the_tutorials_searches_use_a_budget_in_ticks(examples, host, name):
    game = load_game("survivezombies")
    assert 250 <= host(examples[name], game, sim_ticks=300).move(game.start(), None).simulated_ticks <= 300


def test_the_tutorials_parallel_agent_values_every_action(examples, agent_from, game):
    assert agent_from(examples["parallel.py"]).decide(game.start()).values.actions == game.actions


def test_an_opinion_changes_no_later_decision(host, game):
    code = """
        import random
        class Counter:
            def __init__(self, game):
                self.game, self.seen = game, []
            def decide(self, state, iterations):
                self.seen.append(random.random())
                return {"action": "NIL", "iterations": iterations, "notes": {"seen": self.seen}}
    """
    expected = host(code).move(game.start(), None).notes
    agent = host(code)
    assert agent.move(game.start(), 10.0).iterations == 240
    assert agent.move(game.start(), None).notes == expected


def test_a_controller_subclass_gets_its_budget(host, game):
    agent = host("""
        from rollscope.controllers.base import Budget, Controller
        from rollscope.engine import Decision
        class Mine(Controller):
            Settings = Budget
            def decide(self, state):
                return Decision("LEFT", iterations=self.settings.iterations or 0)
    """)
    for iterations in (24, 5, None):
        agent.configure(BUDGET | {"iterations": iterations}, explain=False)
        assert agent.move(game.start(), None).iterations == (iterations or 0)


def test_which_class_is_the_agent(host, game):
    def agent(name, action, base=""):
        return f"class {name}({base}):\n  def decide(self, state): return '{action}'\n"

    def move(code):
        return host(code).move(game.start(), None).action

    assert move(agent("Agent", "LEFT") + agent("Better", "RIGHT", "Agent")) == "RIGHT"
    assert move(agent("A", "LEFT") + agent("B", "RIGHT", "A") + "Agent = A") == "LEFT"
    assert move(agent("A", "LEFT") + agent("B", "RIGHT") + "Agent = B") == "RIGHT"
    with pytest.raises(AgentMistake, match="several agents: A, B"):
        move(agent("A", "LEFT") + agent("B", "RIGHT"))
    with pytest.raises(AgentMistake, match="no class with a method decide"):
        move("def decide(state): pass")
    with pytest.raises(AgentMistake, match="returned 'JUMP', which is not an action") as caught:
        move(agent("A", "JUMP"))
    assert "line 2, in decide" in caught.value.place


def test_dicts_become_what_the_panels_read(game):
    answer = {"action": "left", "values": {"LEFT": 1, "NIL": -np.inf}, "weights": {"a": {"LEFT": 2}, "b": {"NIL": 3}}}
    decision = as_decision(answer | {"knowledge": {"wall": 4}, "line": ["left"], "path": [(1, 2)]}, game)
    assert decision.values.actions == ("LEFT", "NIL")
    np.testing.assert_equal(decision.values.values, [1, np.nan])
    np.testing.assert_equal(decision.weights.values, [[2, np.nan], [np.nan, 3]])
    assert (decision.knowledge.rows, decision.line, decision.path.tolist()) == (("wall",), ("LEFT",), [[1, 2]])


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (None, "Is a 'return' missing"),
        (2, "returned 2, which is not an action"),
        (["LEFT"], "not an action"),
        ({"values": {}}, "not an action"),
        ({"action": "NIL", "value": {}}, "Did you mean 'values'"),
        ({"action": "NIL", "values": [1, 2]}, "Use a dict from actions"),
        ({"action": "NIL", "values": {"JUMP": 1}}, "Unknown action 'JUMP'"),
        ({"action": "NIL", "weights": {"a": "heavy"}}, "'weights' that cannot be shown"),
        ({"action": "NIL", "weights": dict.fromkeys(range(20_001), 1)}, "20,000 cells"),
        ({"action": "NIL", "iterations": -1}, "'iterations' that cannot be shown"),
        ({"action": "NIL", "path": [(float("nan"), 0)]}, "'path' that cannot be shown"),
        (Decision("NIL", tree=Tree(*np.array([[-1, 1], [0, 0], [1, 1], [0, 0]]))), "not a tree"),
    ],
)
def test_nonsense_is_named(game, answer, problem):
    with pytest.raises(AgentMistake, match=problem):
        as_decision(answer, game)
