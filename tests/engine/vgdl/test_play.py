"""Rules and the state's questions, on games small enough to work out by hand."""

import random

import pytest

from rollscope.engine import RollscopeError, list_levels, load_game
from rollscope.engine.drawing import Renderer
from rollscope.engine.loading import BUNDLED_GAMES
from support.games import GVGAI, needs_gvgai, official_file, tiny_game

pytestmark = pytest.mark.bounds


def game_of(sprites, rules, level, endings="Timeout limit=5000"):
    """Each type is placed by its first letter."""

    def section(name, lines):
        return f" {name}\n" + "".join(f"  {line.strip()}\n" for line in lines.split(";"))

    names = [line.split()[0] for line in sprites.split(";")]
    mapping = ";".join(f"{name[0]} > {name}" for name in names)
    sections = {"SpriteSet": sprites, "LevelMapping": mapping, "InteractionSet": rules, "TerminationSet": endings}
    return tiny_game("BasicGame square_size=10\n" + "".join(section(*item) for item in sections.items()), level, True)


def play(game, actions, seed=0):
    state = game.start(seed)
    for action in actions.split():
        state.step(action)
    return state


def drawing(state):
    rows = [[" "] * state.game.width for _ in range(state.game.height)]
    for sprite in state.sprites():
        rows[sprite.y // 10][sprite.x // 10] = "A" if sprite.category == "avatar" else sprite.type[0]
    return "\n".join(map("".join, rows))


def test_a_box_is_pushed_until_it_meets_a_wall():
    game = game_of("box > Passive", "box avatar > bounceForward; box wall > undoAll", "Ab  w")
    assert drawing(play(game, "RIGHT")) == " Ab w"
    assert drawing(play(game, "RIGHT RIGHT RIGHT RIGHT")) == "  Abw"


def test_a_missile_stands_still_in_its_first_update():
    game = game_of("missile > Missile orientation=RIGHT", "missile EOS > wrapAround", "m  \nA  ")
    assert [drawing(play(game, "NIL " * ticks))[:3] for ticks in range(1, 5)] == ["m  ", " m ", "  m", "m  "]


def test_an_avatar_that_touches_two_enemies_pays_twice_and_the_ending_says_why():
    rules = "avatar enemy foe > killSprite scoreChange=-1"
    game = game_of("enemy > Immovable; foe > Missile orientation=LEFT", rules, "Aef", "SpriteCounter stype=avatar")
    state = play(game, "NIL RIGHT NIL")
    assert (state.score, state.status, state.tick, state.avatar.alive) == (-2, "loss", 2, False)
    assert (state.ending, game.ending_rule(state).line) == ("The avatar was killed by the enemy.", 11)
    assert [event.passive_type for event in state.events()] == ["enemy", "foe"]
    assert game.rules_fired(play(game, "NIL"), "RIGHT") == [(9, rules, 2)]


def test_resources_stop_at_their_cap():
    game = game_of("gem > Resource limit=2", "gem avatar > collectResource scoreChange=5", "Aggg ")
    state = play(game, "RIGHT " * 4)
    assert (drawing(state), state.resources, state.score) == ("   gA", {"gem": 2}, 10)
    assert game.inspect(state, state.observe()["avatar"][0].id)["resources"] == {"gem": 2}


@pytest.mark.parametrize(("parameters", "ticks"), [("", [0]), ("nextExecution=1", [3]), ("repeating=True", [0, 3, 6])])
def test_when_a_timed_rule_fires(parameters, ticks):
    state = game_of("gem > Immovable", f"gem TIME > stepBack scoreChange=1 timer=3 {parameters}", "Ag").start()
    rewards = [state.step("NIL") or state.reward for _ in range(8)]
    assert [tick for tick, reward in enumerate(rewards) if reward] == ticks


def test_a_stop_counter_holds_the_other_counters_back():
    endings = "StopCounter stype1=key limit=1; SpriteCounter stype=gem win=True"
    game = game_of(
        "gem > Immovable; key > Immovable", "gem avatar > killSprite; key avatar > killSprite", "Agk", endings
    )
    assert [play(game, "RIGHT " * ticks).status for ticks in (1, 2)] == ["running", "win"]


def test_a_game_is_lost_after_tick_2000_and_then_stays_as_it_is():
    state = play(game_of("gem > Immovable", "avatar EOS > stepBack", "Ag"), "NIL " * 2005)
    assert (state.tick, state.status, state.ending) == (2001, "loss", "The limit of 2,000 ticks was reached.")


def test_a_state_grows_to_the_sprite_limit_and_says_so():
    game = game_of("germ > Immovable", "germ EOS > killSprite; germ wall > cloneSprite", "Ag")
    small = len(game.start().data)
    game = game_of(
        "germ > Immovable; spore > Immovable", "germ TIME > spawn stype=spore timer=1 repeating=True", "A" + "g" * 999
    )
    state = game.start()
    assert state.notice is None
    for _ in range(12):
        state.step("NIL")
    assert len(state.sprites()) == 10_001
    assert "10,000" in state.notice
    assert small < 500


def test_a_tick_that_would_take_hours_ends_the_game_instead():
    rules = "germ TIME > cloneSprite; germ germ > cloneSprite repeat=9; germ germ > undoAll repeat=1000"
    state = play(game_of("germ > Immovable", rules, "Ag"), "NIL NIL")
    assert (state.status, state.tick) == ("loss", 1)
    assert "so many sprites overlap" in state.ending


def test_a_level_past_the_sprite_limit_warns():
    game = game_of("germ > Immovable", "germ avatar > killSprite", "\n".join(["A" + "g" * 199] + ["g" * 200] * 60))
    assert len(game.start().sprites()) == 10_001
    assert "10,000 sprites" in game.warnings[0].message


def test_a_discarded_player_dies_instead_of_leaving_no_one():
    game = game_of("pit > Immovable; mud > Immovable", "pit avatar > transformTo stype=mud killSecond=True", "Ap")
    state = play(game, "RIGHT LEFT")
    assert (drawing(state), state.avatar.alive) == (" m", False)


def test_hidden_sprites_are_not_observed():
    state = game_of(
        "trap > Immovable hidden=True; door > Door; bat > RandomNPC", "bat EOS > stepBack", "Atbd b"
    ).start()
    seen = {
        category: [(sprite.type, sprite.x) for sprite in found] for category, found in state.observe().items() if found
    }
    assert seen == {"avatar": [("avatar", 0)], "portal": [("door", 30)], "npc": [("bat", 20), ("bat", 50)]}
    assert state.grid().any(axis=0).tolist() == [[True, False, True, True, False, True]]


def test_the_fingerprint_tells_positions_apart_but_not_the_ways_to_them():
    game = game_of(
        "box > Passive; gem > Immovable", "box avatar > bounceForward; gem avatar > killSprite", "gAb  \n     "
    )
    assert play(game, "RIGHT DOWN").fingerprint() == play(game, "DOWN UP RIGHT NIL DOWN NIL", seed=5).fingerprint()
    assert len({play(game, moves).fingerprint() for moves in ("NIL", "RIGHT LEFT", "LEFT RIGHT", "DOWN")}) == 4


def test_a_placed_parent_type_is_never_updated():
    rules = (
        "BasicGame square_size=10\n SpriteSet\n  hive > SpawnPoint stype=wall\n   small >\n LevelMapping\n  h > hive"
    )
    state = play(tiny_game(rules, "Ah"), "NIL NIL")
    assert (drawing(state), state.fingerprint()) == ("Ah", state.game.start().fingerprint())


def test_a_bad_action_or_seed_is_refused():
    game = load_game("zelda")
    with pytest.raises(RollscopeError, match="Unknown action 'JUMP'"):
        game.start().step("JUMP")
    with pytest.raises(RollscopeError, match="whole number"):
        game.start("7")


def random_play(state, ticks, seed=0):
    rng = random.Random(seed)
    for _ in range(ticks):
        state.step(rng.choice(state.game.actions))
    return state


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_a_seed_gives_one_game_and_copies_leave_it_alone(name):
    game = load_game(name)
    state = random_play(game.start(3), 5)
    before, twin, fork = state.data, state.copy(), state.fork(3)
    assert fork.sprites() == state.sprites()
    assert fork.data != before
    random_play(fork, 60)
    random_play(twin, 60)
    assert state.data == before
    assert random_play(state, 60).data == twin.data == random_play(random_play(load_game(name).start(3), 5), 60).data


OFFICIAL = sorted(
    path.name for path in GVGAI.glob("traces/*") if path.name != "invest" and "generated" not in path.name
)


@needs_gvgai
@pytest.mark.parametrize("name", OFFICIAL)
def test_every_official_level_loads_draws_forks_and_survives_random_play(name):
    assert list_levels(official_file(name)) == [0, 1, 2, 3, 4]
    for level in range(5):
        game = load_game(official_file(name), level)
        state, rng = game.start(level), random.Random(level)
        for action in rng.choices(game.actions, k=2000):
            state.step(action)
            if state.status != "running":
                state = game.start(rng.getrandbits(31)).fork(level)
        assert Renderer(game, 8).draw(state.fork(1)).shape == (game.height * 8, game.width * 8, 3)
