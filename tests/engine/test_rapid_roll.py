import hashlib
import itertools
import random

import numpy as np
import pytest
from PIL import Image

from rollscope import assets
from rollscope.assets.art import rapid_roll as art
from rollscope.controllers import make_controller
from rollscope.engine import Category, load_game, load_source
from rollscope.engine.kernels import entry
from rollscope.engine.loading import RAPID_ROLL_GAMES
from rollscope.engine.model import NO_FIXED, NO_HIDDEN, NO_PERMANENT, Model, survey
from rollscope.engine.rapid_roll import layout, world

pytestmark = pytest.mark.bounds


@pytest.fixture(scope="module", params=RAPID_ROLL_GAMES)
def game(request):
    return load_game(request.param)


def play(game, seed, ticks, slips=0.1):
    """Every state of a game by the instant scripted player, some of whose moves are random."""
    player, rng, state = make_controller("scripted", game, reaction_ticks=0), random.Random(seed), game.start(seed)
    states = [state.copy()]
    while state.status == "running" and state.tick < ticks:
        action = player.decide(state).action
        state.step(rng.choice(game.actions) if rng.random() < slips else action)
        states.append(state.copy())
    return states


def after(state, actions):
    state = state.copy()
    for action in actions:
        state.step(action)
    return state


def is_resting(state):
    return any(event.passive_type == "platform" for event in state.events())


def test_the_rules_have_not_changed_without_a_new_version():
    """Recordings, demonstrations and weights rely on it."""
    digest = hashlib.sha256()
    for name in RAPID_ROLL_GAMES:
        for state in play(load_game(name), seed=1, ticks=500):
            digest.update(repr((state.sprites(), state.score, state.reward, state.status)).encode())
    assert (world.RULES_VERSION, digest.hexdigest()[:16]) == ("1", "a5e5fcbf0e714790")


def test_a_game_is_made_again_from_its_source(game):
    again = load_source(game.source)
    assert again.identity == game.identity
    assert again.start(3).data == game.start(3).data != game.start(4).data


def test_the_levels_are_different_games():
    assert len({load_game(name).identity for name in RAPID_ROLL_GAMES}) == 2


def test_waiting_ends_at_the_ceiling(game):
    state = after(game.start(0), ["NIL"] * 200)
    assert (state.status, state.score, state.reward, state.avatar.alive) == ("loss", 0, -10, False)
    assert "ceiling" in state.ending
    assert after(state, ["LEFT"]).data == state.data


def test_the_cap_is_a_win_after_10_000_ticks(game):
    state = play(game, seed=2, ticks=20_000, slips=0)[-1]
    assert (state.status, state.tick) == ("win", 10_000)
    assert state.reward > 0


def test_every_tick_pays_one_of_the_posters_rewards_and_the_score_grows_while_falling(game):
    rewards, endings = set(), set()
    for seed in range(30):
        states = play(game, seed, ticks=400, slips=0.7)
        endings.add(states[-1].ending)
        for before, state in itertools.pairwise(states):
            hearts = state.resources.get("heart", 0) - before.resources.get("heart", 0)
            falling = state.avatar.y - before.avatar.y > -game.difficulty.rise_speed
            assert state.score - before.score == 4 * falling + 20 * hearts
            assert state.reward == (-10 if state.status == "loss" else 10 if hearts else 0.2 if falling else 0.1)
            assert hearts == sum(event.passive_type == "heart" for event in state.events())
            rewards.add(state.reward)
    assert rewards == {0.1, 0.2, 10, -10}
    assert len(endings - {None}) >= 2


def test_a_fork_keeps_the_screen_and_redraws_only_what_has_not_appeared(game):
    state = play(game, seed=5, ticks=100)[-1]
    forks = [state.fork(seed) for seed in range(20)]
    assert all(fork.sprites() == state.sprites() and fork.fingerprint() == state.fingerprint() for fork in forks)
    newest = max(sprite.id for sprite in state.sprites())
    ticks = ["NIL"] * (64 // game.difficulty.rise_speed)
    later = [after(fork, ticks).sprites() for fork in forks]
    assert len({tuple(sprite for sprite in sprites if sprite.id <= newest) for sprites in later}) == 1
    assert len({tuple(sprites) for sprites in later}) > 5


def test_a_state_holds_nothing_that_is_off_the_screen(game):
    for state in play(game, seed=6, ticks=300):
        assert all(0 <= s.x <= world.WIDTH - s.width and 0 <= s.y < world.HEIGHT for s in state.sprites())


def test_the_layouts_are_left_right_symmetric():
    last = world.WIDTH - world.PLATFORM_WIDTH
    places = range(0, last + 1, world.ROLL_SPEED)
    for x in places:
        for spikes in [None, *places]:
            for to in places:
                mirrored = None if spikes is None else last - spikes
                assert layout.is_fair(x, spikes, to) == layout.is_fair(last - x, mirrored, last - to)


def arranged(game, entities, ball_x, ball_y):
    """A state with just these (type, x, y) in it, and nothing about to appear."""
    model = game.new_model()
    game.start(0).load_into(model)
    for index, (kind, x, y) in enumerate(entities):
        model.entities[index] = (kind, 10 + index, x, y)
    scene = model.state
    scene.entity_count, scene.avatar_x, scene.avatar_y, scene.row_y = len(entities), ball_x, ball_y, 10_000
    scene.size = world.ENTITIES_OFFSET + len(entities) * world.ENTITY_BYTES
    return game.current_state(model)


def test_the_moves_are_left_right_symmetric(game):
    rng, opposite = random.Random(0), {"LEFT": "RIGHT", "RIGHT": "LEFT", "NIL": "NIL"}
    kinds = {"platform": world.PLATFORM, "spikes": world.SPIKES, "heart": world.HEART}
    for seed in range(40):
        sprites = [sprite for sprite in game.start(seed).sprites() if sprite.type in kinds]
        x = rng.randrange(0, 225, 8)
        state = arranged(game, [(kinds[s.type], s.x, s.y) for s in sprites], x, 112)
        mirror = arranged(game, [(kinds[s.type], 240 - s.x - s.width, s.y) for s in sprites], 224 - x, 112)
        for action in rng.choices(list(opposite), k=40):
            state.step(action)
            mirror.step(opposite[action])
            assert (state.avatar.x, state.avatar.y) == (224 - mirror.avatar.x, mirror.avatar.y)
            assert (state.score, state.ending) == (mirror.score, mirror.ending)


def reaches_the_next_platform(state, ticks):
    """Depth-first search for a way onto the last of `arranged`'s entities within `ticks`."""
    goal = max((s for s in state.sprites() if s.type == "platform"), key=lambda s: s.y)
    order = ["LEFT", "RIGHT", "NIL"] if goal.x + 24 < state.avatar.x else ["RIGHT", "LEFT", "NIL"]
    waiting, seen = [(state, action) for action in reversed(order)], set()
    while waiting:
        parent, action = waiting.pop()
        child = after(parent, [action])
        if child.status == "running" and child.tick <= ticks and child.data not in seen:
            seen.add(child.data)
            if any(event.passive_id == goal.id for event in child.events()):
                return True
            waiting += [(child, action) for action in reversed(order)]
    return False


def test_search_gets_from_any_platform_to_any_next_one_without_being_lifted():
    """So by induction every layout is survivable: the way down takes no longer than the row takes to rise.

    It starts from either end, with the spikes as near as they come on each side. The rules are symmetric, so half the
    platforms are enough, and the slower level leaves more time for the same moves.
    """
    game = load_game("rapid-roll-hard")
    places = range(0, world.WIDTH - world.PLATFORM_WIDTH + 1, world.ROLL_SPEED)
    for x in places[: len(places) // 2 + 1]:
        for to in (to for to in places if layout.is_fair(x, None, to)):
            spikes = [at for at in places if layout.is_fair(x, at, to)]
            nearest = [at for at in spikes if at < to][-1:] + [at for at in spikes if at > to][:1]
            entities = [
                (world.PLATFORM, x, 200),
                *((world.SPIKES, at, 232) for at in nearest),
                (world.PLATFORM, to, 264),
            ]
            for ball_x in (max(0, x - 8), x + 56):
                assert reaches_the_next_platform(arranged(game, entities, ball_x, 184), ticks=16), (x, to, ball_x)


def test_only_fair_layouts_are_drawn(game):
    rows = set()
    for seed in range(300):
        sprites = game.start(seed).sprites()
        spikes = {sprite.y: sprite.x for sprite in sprites if sprite.type == "spikes"}
        safe = {sprite.y: sprite.x for sprite in sprites if sprite.type == "platform"}
        rows |= {(x, spikes.get(y + 32), safe[y + 64]) for y, x in safe.items() if y + 64 in safe}
        assert all(safe[s.y + 16] + 24 == s.x for s in sprites if s.type == "heart" and s.y + 16 in safe)
    assert len(rows) > 300
    assert all(layout.is_fair(*row) for row in rows)


@entry
def survey_all(model: Model, categories: int) -> None:
    survey(model, categories)


def test_the_survey_finds_the_nearest_of_each_wanted_type(game):
    model = game.new_model()
    for state in play(game, seed=7, ticks=200)[::5]:
        state.load_into(model)
        survey_all(model, 1 << Category.MOVABLE | 1 << Category.RESOURCE)
        for kind, (present, dx, dy) in zip(game.types, model.nearest.tolist(), strict=True):
            offsets = [(s.x - state.avatar.x, s.y - state.avatar.y) for s in state.sprites() if s.type == kind.name]
            assert bool(present) == (bool(offsets) and kind.name in ("platform", "spikes", "heart"))
            assert not present or dx * dx + dy * dy == min(x * x + y * y for x, y in offsets)


def test_looking_leaves_out_what_it_is_asked_to(game):
    state = game.start(0)

    def missing(leave_out):
        return {game.types[kind].name for kind in set(state.look()["type"]) - set(state.look(leave_out)["type"])}

    assert missing(NO_HIDDEN) == {"backdrop"}
    assert missing(NO_PERMANENT) == missing(NO_FIXED) == {"backdrop", "ceiling"}
    assert np.argwhere(state.grid()[world.BALL])[0].tolist() == [state.avatar.y // 16, state.avatar.x // 16]


def test_the_fingerprint_tells_screens_apart(game):
    states = play(game, seed=8, ticks=300)
    screens = {tuple((s.type, s.x, s.y) for s in state.sprites()) for state in states}
    assert len({state.fingerprint() for state in states}) == len(screens)


def test_the_art_is_what_its_source_makes_and_fits_each_box(game):
    boxes = {sprite.type: (sprite.width, sprite.height) for seed in range(99) for sprite in game.start(seed).sprites()}
    made = art.make_images()
    for kind in game.types:
        with Image.open(assets.SPRITES / f"{kind.image}.png") as image:
            assert image.size == boxes[kind.name]
            assert image.tobytes() == made[kind.image].tobytes()
