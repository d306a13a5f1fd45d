"""Settings that an agent declares, agents given as classes, and the count of their ticks."""

import dataclasses
import warnings
from textwrap import dedent

import gymnasium
import numpy as np
import pytest

from rollscope.app.session.remembered import after_edits
from rollscope.controllers import AgentError, AgentTimeout, Controller, make_controller, policy_agent
from rollscope.controllers.own.settings import AgentSettings, settings_of
from rollscope.controllers.registry import controller_class
from rollscope.engine import Decision, RollscopeError, load_game, load_source
from rollscope.engine.settings import describe, setting

USUAL = describe(AgentSettings)
DECIDE = "\n    def decide(self, state): pass\n"
DECLARATIONS = {
    "class A:\n    def __init__(self, game, seed, n=3, x: float = 1, *, on=True, s='a', iterations=5): pass": "n x on s",
    "N = 2**4 - 1\nclass A:\n    def __init__(self, n=N, low=-0.5, t=(1, 2), m: int | None = None, u=None): pass": "n low m",
    "from rollscope.engine.settings import setting as s\nclass A:\n    def __init__(self, n=s(3, 'N.', 1, 9)): pass": "n",
    "import dataclasses\n@dataclasses.dataclass\nclass A:\n    seed: int\n    n: int = 3": "n",
    "class B:\n    def __init__(self, n=3): pass\nclass A(B):": "n",
    """
import math
from rollscope.controllers.kit import *
class Mine(Budget):
    iterations = 50
    c: float = setting(math.sqrt(2), "C.", 0, live=False)
    n: int = 4
    mode: str = setting("a", "Mode.", choices=("a", "b"))
class A(SearchController[Mine]):
    Settings = Mine""": "c n mode",
    "import rollscope.controllers.kit\nclass A(rollscope.controllers.kit.Mcts):": "other_moves other_score depth exploration",
}


@pytest.mark.parametrize(("code", "names"), DECLARATIONS.items(), ids=range(len(DECLARATIONS)))
def test_reading_the_source_finds_what_running_it_would(tmp_path, code, names):
    (tmp_path / "a.py").write_text(code + DECIDE)
    read, members = describe(controller_class(tmp_path / "a.py").Settings), {"__name__": __name__}
    exec(code + DECIDE, members)
    assert read == describe(settings_of(members["A"]))
    found = [each.name for each in read[len(USUAL) :]]
    assert found[: len(names.split())] == names.split() and ("Mcts" in code or len(found) == len(names.split()))


def test_reading_settings_runs_nothing_and_follows_the_files_beside_it(tmp_path):
    loud = f"open({str(tmp_path / 'ran')!r}, 'w')"
    (tmp_path / "base.py").write_text(
        f"{loud}\nfrom a import *\nclass Base:\n    def __init__(self, n=3, m={loud}, big=9**9**9): pass{DECIDE}"
    )
    (tmp_path / "a.py").write_text(f"import base\n{loud}\n@{loud}\nclass A(base.Base, metaclass={loud}):\n    pass")
    assert [each.name for each in describe(controller_class(tmp_path / "a.py").Settings)[len(USUAL) :]] == ["n"]
    assert not (tmp_path / "ran").exists()


def test_a_files_settings_reach_it_and_outlast_an_edit(agent_from, game, tmp_path):
    code = """
        class A:
            def __init__(self, horizon=10, greedy=False):
                self.notes = {"horizon": horizon, "greedy": greedy}
            def decide(self, state):
                state.copy().step("NIL")
                state.simulate([[0] * self.notes["horizon"]] * 2, 0)
                return {"action": "NIL", "notes": self.notes}
    """
    with pytest.raises(RollscopeError, match="Did you mean 'horizon'"):
        agent_from(code, horizn=5)
    agent = agent_from(code, horizon="5", sim_ticks=11)
    decision = agent.decide(game.start())
    assert (decision.notes, decision.simulated_ticks) == ({"horizon": "5", "greedy": "False"}, 11)
    (tmp_path / "agent.py").write_text(dedent(code).replace("False", "True"))
    agent.reload()
    assert agent.decide(game.start()).notes == {"horizon": "5", "greedy": "True"}
    with pytest.raises(RollscopeError, match="can be stepped through if") as refusal:
        agent.trace_iteration(game.start(), 1)
    assert not isinstance(refusal.value, AgentError)
    agent.configure(horizon=6)
    with pytest.raises(AgentTimeout, match="simulated 13 ticks for one move, and its budget is 11"):
        agent.decide(game.start())


class Delegating:
    def __init__(self, game, tries=setting(2, "Searches.", 1, 5)):  # noqa: B008
        self.game, self.tries = game, tries

    def decide(self, state):
        for _ in range(self.tries):
            action = make_controller("mcts", self.game, sim_ticks=40).decide(state).action
        state.step(action)
        return action


def test_a_class_is_an_agent_and_its_compiled_ticks_are_counted():
    game = load_game("zelda")
    agent, state = make_controller(Delegating, game, sim_ticks=81), game.start()
    assert [agent.decide(state).simulated_ticks for _ in range(2)] == [81, 81]
    assert state.tick == 0
    agent.configure(tries=3)
    with pytest.raises(AgentTimeout, match="Delegating simulated 121 ticks"):
        agent.decide(state)
    assert agent.analyse(state, 2).simulated_ticks == 121
    with pytest.raises(RollscopeError, match="dict has no method decide"):
        make_controller(dict, game)


def test_a_controller_class_is_made_with_its_own_settings():
    class Steady(Controller):
        class Settings:
            move: str = "UP"

        def decide(self, state):
            return Decision(self.settings.move)

    game = load_game("zelda")
    assert make_controller(Steady, game, move="LEFT").decide(game.start()).action == "LEFT"


@pytest.mark.parametrize("keywords", [{"repeat": 3}, {"observation": "symbolic", "full_action_space": True}])
def test_a_policy_sees_and_does_what_it_would_in_the_environment(keywords):
    environment, seen = gymnasium.make("rollscope/sokoban-v0", **keywords), []

    def policy(observation):
        seen.append(observation)
        return np.array(len(seen) * 7 // 3 % environment.action_space.n), None

    observation, _ = environment.reset(seed=0)
    for _ in range(8):
        observation, *_ = environment.step(int(policy(observation)[0]))
    expected, game = seen[:], load_game("sokoban")
    seen.clear()
    agent, state = make_controller(policy_agent(policy, **keywords), game), game.start()
    for _ in range(8 * keywords.get("repeat", 1)):
        state.step(agent.decide(state).action)
    np.testing.assert_equal(seen, expected)


@pytest.mark.parametrize("keywords", [{}, {"level": [1, 2], "max_episode_steps": 9}])
@pytest.mark.parametrize("is_bundled", [True, False])
def test_a_policy_sees_its_environments_shape_on_a_level_of_another_size(tmp_path, keywords, is_bundled):
    game = load_game("zelda", level=4)
    if not is_bundled:
        (tmp_path / "mine.txt").write_text(game.source.rules, "utf-8")
        for level in range(3):
            (tmp_path / f"mine_lvl{level}.txt").write_text(load_game("zelda", level).source.layout, "utf-8")
        keywords = keywords | {"game": tmp_path / "mine.txt"}
        game = load_source(dataclasses.replace(game.source, name="mine", bundled=False))  # as in an agent's process
    environment = gymnasium.make(
        f"rollscope/{'zelda' if is_bundled else 'vgdl'}-v0", observation="symbolic", **keywords
    )
    shapes = []
    kind = policy_agent(lambda seen: shapes.append(seen.shape) or 0, observation="symbolic", **keywords)
    with warnings.catch_warnings(action="ignore"):  # that a larger level scrolls
        make_controller(kind, game).decide(game.start())
    assert shapes == [environment.observation_space.shape]
    with pytest.raises(RollscopeError, match="observation"):
        policy_agent(print, obsevation="inks")


def test_a_policy_may_give_values_but_not_nonsense():
    game = load_game("sokoban")
    decision = make_controller(policy_agent(lambda _: [0.0, 2.0, 1.0, 0.5, 0.0]), game).decide(game.start())
    assert (decision.action, decision.values.values.tolist()) == (game.actions[1], [0, 2, 1, 0.5, 0])
    with pytest.raises(RollscopeError, match="gave 5, which is neither"):
        make_controller(policy_agent(lambda _: 5), game).decide(game.start())


def test_a_setting_that_an_edit_removed_is_dropped_by_the_window(tmp_path):
    (tmp_path / "a.py").write_text("class A:\n    def __init__(self, n=3): pass" + DECIDE)
    assert after_edits(str(tmp_path / "a.py"), {"gone": 1, "n": 4}) == {"n": 4}
