"""What holds for every controller, and for everything else that puts a state into a model."""

import contextlib
import copy
import dataclasses
import itertools
import pickle
import re
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from rollscope.controllers import Controller, make_controller
from rollscope.engine import Decision, RollscopeError, load_game, load_source, play_episode
from rollscope.engine.drawing import Renderer
from rollscope.engine.frames import Camera, GameBatch, View
from rollscope.engine.loading import VGDL_GAMES
from support.games import tiny_game

SEARCHES = ["mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q", "mcts-path", "planner", "rhea"]


def edited_zelda():
    source = load_game("zelda").source
    return load_source(dataclasses.replace(source, layout=load_game("zelda", 1).source.layout))


@pytest.mark.parametrize("name", [*SEARCHES, "random", "human", "scripted", "fvi", "dqn"])
def test_a_state_of_another_level_is_refused(name):
    if name in ("scripted", "fvi", "dqn"):
        pairs = [(load_game("rapid-roll-easy"), load_game(other)) for other in ("rapid-roll-hard", "zelda")]
    else:
        first, last = load_game("zelda", 0), load_game("zelda", 4)
        pairs = [(first, last), (last, first), (first, edited_zelda())]
    for own, other in pairs:
        controller = make_controller(name, own, **({"iterations": 5} if name in SEARCHES else {}))
        for ask in (controller.decide, controller.analyse):
            with pytest.raises(RollscopeError, match=f"made for {own.name}, level {own.level}"):
                ask(other.start())
        assert controller.decide(load_source(own.source).start()).action in (*own.actions, "NIL")


@pytest.mark.bounds
@pytest.mark.parametrize("name", SEARCHES)
def test_no_search_simulates_more_ticks_than_its_budget(name):
    for game_name, budget in [("zelda", 900), ("boulderdash", 61), ("frogs", 300), ("aliens", 1), ("portals", 23)]:
        state = load_game(game_name).start(3)
        controller = make_controller(name, state.game, sim_ticks=budget)
        spent = [move.decision.simulated_ticks for move in itertools.islice(play_episode(state, controller.decide), 40)]
        assert max(spent) <= budget
        if name != "planner":  # which stops once its plan no longer improves
            assert min(spent) == budget


@pytest.mark.parametrize("name", ["mcts", "planner"])
def test_a_budget_of_ticks_replaces_the_clock(name):
    game = load_game("zelda")
    first, second = (make_controller(name, game, sim_ticks=4000, budget_ms=ms) for ms in (0.1, 500))
    assert first.decide(game.start()).line == second.decide(game.start()).line
    assert 4000 < first.analyse(game.start(), 3).simulated_ticks <= 12_000


def test_threads_share_the_ticks_and_the_smaller_budget_ends_a_move():
    state = load_game("zelda").start()
    for settings, ticks in [({"sim_ticks": 101}, 101), ({"sim_ticks": 2}, 2), ({"sim_ticks": 900, "iterations": 6}, 6)]:
        with contextlib.closing(make_controller("mcts", state.game, threads=3, depth=1, **settings)) as controller:
            assert controller.decide(state).simulated_ticks == ticks


def test_nothing_else_takes_a_state_of_another_level():
    game, state = load_game("zelda", 4), load_game("zelda", 0).start()
    camera = Camera(game, View())
    for use in (
        camera.draw,
        Renderer(game).draw,
        game.inspect_player,
        lambda state: game.inspect(state, 0),
        lambda state: game.rules_fired(state, "NIL"),
        lambda state: state.load_into(game.new_model()),
    ):
        with pytest.raises(RollscopeError, match="level 0"):
            use(state)


def test_a_batch_takes_any_level_of_its_rules_and_no_other_rules():
    game, state = load_game("zelda", 4), load_game("zelda", 0).start()
    batch = GameBatch(Camera(game, View()), 1)
    batch.put(0, state)
    assert (batch.frames[0] == Camera(state.game, View()).draw(state)).all()
    with pytest.raises(RollscopeError):
        batch.put(0, load_game("frogs").start())


def test_a_second_thread_is_refused_and_the_first_goes_on():
    entered, leave = threading.Event(), threading.Event()

    class Slow(Controller):
        def decide(self, state):
            entered.set()
            leave.wait(120)
            return Decision("NIL")

    game = load_game("zelda")
    controller = Slow(game, 0, None)
    first = threading.Thread(target=controller.decide, args=[game.start()])
    first.start()
    entered.wait(120)
    with pytest.raises(RollscopeError, match="another thread"):
        controller.analyse(game.start())
    leave.set()
    first.join()
    assert controller.decide(game.start()).action == "NIL"


@pytest.mark.parametrize("name", ["mcts-q", "planner"])
def test_four_threads_on_one_search_all_return(name):
    game, outcomes = load_game("zelda"), []
    controller, together = make_controller(name, game, iterations=2000), threading.Barrier(4)

    def ask():
        together.wait()
        try:
            outcomes.append(controller.decide(game.start()).action in game.actions)
        except RollscopeError as error:
            outcomes.append("another thread" in str(error))

    threads = [threading.Thread(target=ask, daemon=True) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(120)
    assert outcomes == [True] * 4


def moves(name, game, ticks):
    controller, state, played = make_controller(name, game, seed=3, iterations=40), game.start(12345), []
    while state.status == "running" and state.tick < ticks:
        played.append(controller.decide(state).action)
        state.step(played[-1])
    return played


def renamed(game):
    """Every name that is not VGDL's own becomes another, and their alphabetical order is turned round."""
    names = sorted({kind.name for kind in game.types} - {"wall", "avatar"}, reverse=True)
    new_names = {name: f"thing{number:02}" for number, name in enumerate(names)}
    rules = re.sub(r"(?<!img=)(?<![\w/])\w+(?![\w/=])", lambda word: new_names.get(word[0], word[0]), game.source.rules)
    return load_source(dataclasses.replace(game.source, name="nameless", rules=rules, bundled=False))


@pytest.mark.parametrize("game_name", VGDL_GAMES)
def test_renaming_the_sprites_changes_no_move(game_name):
    game = load_game(game_name, 1)
    other = renamed(game)
    assert {kind.name for kind in game.types} & {kind.name for kind in other.types} == {"wall", "avatar"}
    for name in SEARCHES:
        assert moves(name, game, 40) == moves(name, other, 40), name


SECRETS = """
    BasicGame
        SpriteSet
            ghost > Missile orientation=RIGHT hidden=True
            snail > Missile orientation=RIGHT cooldown=9
            spark > Flicker limit=9
        LevelMapping
            g > ghost
            s > snail
            f > spark
        InteractionSet
            ghost EOS > wrapAround
            spark TIME > killSprite timer=50
"""


def test_the_fingerprint_holds_no_hidden_sprite_cooldown_or_timer():
    state, seen = tiny_game(SECRETS, "g    \ns    \nAf   ").start(), []
    for _ in range(6):
        state.step("NIL")
        seen.append((state.fingerprint(), repr(state.observe())))
    assert len(set(seen[1:])) == 1
    state.step("RIGHT")
    assert state.fingerprint() != seen[-1][0]


@pytest.mark.parametrize("name", ["zelda", "rapid-roll-hard"])
def test_states_and_games_can_be_copied_and_sent_to_another_process(name):
    state = load_game(name).start(7)
    state.step("LEFT")
    for twin in (copy.deepcopy(state), copy.copy(state), pickle.loads(pickle.dumps(state))):
        assert (twin.data, twin.game.level_identity) == (state.data, state.game.level_identity)
        twin.step("LEFT")
        assert (twin.tick, state.tick) == (2, 1)
    assert copy.deepcopy(state.game).start(7).data == state.game.start(7).data
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(state.fork, 5).result().data == state.fork(5).data
