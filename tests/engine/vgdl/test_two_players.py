"""The rules of two-player games, the words that came with them, and each player's side."""

import pickle
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from rollscope.app.cli import main
from rollscope.engine import RollscopeError, load_game, load_source
from rollscope.engine.model import NO_UNDRAWN
from rollscope.engine.queries import step_model
from rollscope.engine.vgdl import VgdlError, read_vgdl
from support.duels import duel, played
from support.games import GVGAI, needs_gvgai, tiny_game

WIN, LOSS = "win", "loss"


def places(state, name):
    return [sprite.x // 10 for sprite in state.sprites() if sprite.type == name]


def avatars(state):
    return [(avatar.type, avatar.x // 10) for avatar in (state.side(player).avatar for player in (0, 1))]


@pytest.mark.parametrize(
    ("level", "expected"),
    [("B A", [("red", 2), ("blue", 0)]), ("A A", [("red", 2), ("red", 0)]), ("MBA", [("blue", 1), ("mage", 0)])],
)
def test_the_first_two_avatars_are_numbered_by_type(level, expected):
    state = duel(level).start()
    assert avatars(state) == expected
    assert len(state.sprites()) == 2


def test_the_type_that_is_declared_first_yields_a_cell():
    assert avatars(played(duel("A B", "avatar avatar > stepBack"), "RL")) == [("red", 0), ("blue", 1)]


@pytest.mark.parametrize(("points", "scores"), [("2", (2, 2)), ("1,-3", (1, -3)), ("0,4,9", (0, 4))])
def test_each_player_gets_its_own_entry_or_else_the_first(points, scores):
    state = played(duel("Ac B", f"coin red > killSprite scoreChange={points}"), "R.")
    assert state.scores == scores
    assert tuple(state.side(player).reward for player in (0, 1)) == scores


@pytest.mark.parametrize(
    ("points", "ending", "outcomes"),
    [
        ("0", "count_score=True", (LOSS, LOSS)),
        ("-3,0", "count_score=True", (WIN, LOSS)),
        ("0,-3", "count_score=True", (WIN, LOSS)),
        ("-2", "count_score=True", (WIN, WIN)),
        ("1,2", "count_score=True win=True", (LOSS, WIN)),
        ("0", "win=True", (WIN, LOSS)),
        ("0", "win=False,True", (LOSS, WIN)),
        ("0", "win=True,True", (WIN, WIN)),
        ("0", "", (LOSS, LOSS)),
    ],
)
def test_endings_are_the_same_on_either_sides_model(points, ending, outcomes):
    game = duel("Ac B", f"coin red > killSprite scoreChange={points}", f"SpriteCounter stype=coin {ending}")
    assert [played(each, "R.").outcomes for each in (game, game.side(0), game.side(1))] == [outcomes] * 3


def test_both_lose_at_the_tick_limit():
    state = played(duel("A B", endings=""), ".. " * 2001)
    assert (state.tick, state.outcomes) == (2001, (LOSS, LOSS))


def test_a_dead_player_takes_no_action_but_scores_and_wins():
    state = played(duel("Ap cB", "avatar pit > killSprite; coin blue > killSprite scoreChange=5,1"), "R. RL " * 3)
    assert (avatars(state)[0], state.side(0).avatar.alive, state.last_actions) == (("red", 1), False, ("NIL", "LEFT"))
    assert (state.scores, state.outcomes) == ((5, 1), (WIN, LOSS))
    assert state.ending == "Time ran out after 5 ticks. An avatar was killed by the pit."


def test_a_spare_takes_control_when_it_is_transformed():
    rules = "blue wand > transformTo stype=mage; blue wand > transformTo stype=mage"
    twice = "wand blue > transformToAll stype=blue stypeTo=mage repeat=2; mage coin > transformTo stype=blue"
    assert places(played(duel("A vB", rules), ".L"), "mage") == [2]
    game = duel("A vB", f"{twice}; wand TIME > spawn stype=coin timer=3 nextExecution=1")
    assert (places(played(game, ".L .R"), "mage"), avatars(played(game, ".L .R"))[1]) == ([2, 3], ("mage", 3))
    assert avatars(played(game, ".L .R .. ..")) == [("red", 0), ("blue", 2)]


@pytest.mark.parametrize(
    ("rule", "counters"),
    [
        ("killSprite counter=1,2", (1, 2, 1)),
        ("killIfHasMore resource=pit limit=9 counter=1,0,0 counterElse=0,5,0", (1, 5, 0)),
        ("transformIfCount stype=pit stypeCount=blue geq=1 counter=1,0,0 counterElse=0,5,0", (1, 0, 0)),
        ("transformIfCount stype=pit stypeCount=blue geq=2 counter=1,0,0 counterElse=0,5,0", (0, 0, 0)),
        ("transformIfCount stype=pit estype=pit stypeCount=blue geq=2 counter=1,0,0 counterElse=0,5,0", (0, 5, 0)),
        ("addTimer ftype=killAll stype=pit timer=1 counter=1,0,0", (1, 0, 0)),
        ("stepBack counter=1", (0, 0, 0)),
    ],
)
def test_counters(rule, counters):
    assert played(duel("Ac B", f"coin red > {rule}", first="no_counters=3"), "R. L.").counters == counters


@pytest.mark.parametrize(
    ("counter", "ending", "outcomes"),
    [
        ("1,1", "compare=True", (LOSS, WIN)),
        ("1,0", "compare=True", (WIN, LOSS)),
        ("0,4", "limits=9,4", (WIN, LOSS)),
        ("9,3", "limits=9,4", (LOSS, LOSS)),
    ],
)
def test_counters_can_decide_a_timeout(counter, ending, outcomes):
    timeout = f"Timeout limit=0 win=True,True use_counter=True {ending}"
    game = duel("Ac B", f"coin red > killSprite counter={counter}", timeout, first="no_counters=2")
    assert played(game, "R.").outcomes == outcomes


@pytest.mark.parametrize(
    ("rule", "scores", "pits"),
    [
        ("blue pit > removeScore scoreChange=0,1", (7, 1), [2]),
        ("blue pit > removeScore killSecond=True", (7, 0), []),
        ("pit blue > removeScore killSecond=True", (7, 7), [2]),
        ("pit blue > removeScore stype=red", (0, 7), [2]),
    ],
)
def test_remove_score_clears_one_players_score(rule, scores, pits):
    game = duel("AcpB", f"coin red > killSprite scoreChange=7; {rule}")
    for each in (game, game.side(1)):
        assert (played(each, "RL").scores, places(played(each, "RL"), "pit")) == (scores, pits)


def test_a_shoot_only_avatar_fires_the_weapon_of_its_action_ahead():
    game = duel("A  B", "", red="ShootOnlyAvatar stype=coin,pit,wand ammo=fog")
    made = [{sprite.type for sprite in played(game, f"{key}.").sprites() if sprite.x == 10} for key in "LURDS."]
    assert made == [set(), {"pit"}, {"wand"}, set(), set(), set()]  # the first has no ammunition
    assert avatars(played(game, "R. D."))[0] == ("red", 0)


def test_speeds_rise_and_fall_but_not_below_zero():
    rules = "red coin > increaseSpeedToAll stype=avatar; blue pit > decreaseSpeedToAll stype=blue value=5"
    state = played(duel("AcpB", rules), "RL")
    assert [state.side(player).avatar.speed for player in (0, 1)] == [pytest.approx(1.1), 0]


@pytest.mark.parametrize(("limit", "alive"), [(1, True), (0.9, False)])
def test_kill_if_fast_kills_only_above_the_limit(limit, alive):
    assert played(duel("Ac B", f"red coin > killIfFast limspeed={limit}"), "R.").avatar.alive is alive


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("spawner", "made"),
    [
        ("SpawnPoint stype=fog", {"wand"}),
        ("BomberRandomMissile stypeMissile=fog,coin,coin", {"fog", "wand", "coin"}),
        ("BomberRandomMissile stypeMissile=fog,pit", {"fog", "pit"}),
        ("SpawnPointMultiSprite stypes=fog", {"fog"}),
    ],
)
def test_update_spawn_type_changes_existing_spawners(spawner, made):
    rules = "red coin > updateSpawnType spawnPoint=nest stype=wand; coin red > killSprite"
    state = played(duel("Ac Bn", rules, "", sprites=f"nest > {spawner}", mapping="n > nest"), "R.")
    newest = max(sprite.id for sprite in state.sprites())
    for _ in range(30):
        state.step(("NIL", "NIL"))
    assert {sprite.type for sprite in state.sprites() if sprite.id > newest} == made


def test_a_stop_counter_with_min_holds_only_above_its_limit_except_for_old_files():
    game = duel("Ac B", endings="StopCounter stype1=coin limit=0 min=True; SpriteCounter stype=pit win=True,True")
    assert (played(game, "..").status, played(game, ".. R.").status) == ("running", WIN)
    assert game.has_old_variant
    assert played(load_source(game.source, system_maths=True), ".. R.").status == "running"


def test_each_player_has_its_own_view():
    state = duel("AsfB", "secret avatar > killSprite").start()

    def observed(state):
        return {sprite.type for sprite in state.observe()["immovable"]}

    def drawn(state):
        return {state.game.types[kind].name for kind in state.look(NO_UNDRAWN)["type"]} - {"red", "blue"}

    first, second = state.side(0), state.side(1)
    assert (observed(first), observed(second)) == ({"secret", "fog"}, {"fog"})
    assert (drawn(first), drawn(second), drawn(state)) == ({"secret"}, {"fog"}, {"secret"})
    assert not np.array_equal(first.draw(), second.draw())
    moved = state.game.with_level("A fB").start()
    assert second.fingerprint() == moved.side(1).fingerprint() != first.fingerprint() != moved.side(0).fingerprint()
    assert np.array_equal(second.grid(), moved.side(1).grid())


def test_each_player_has_its_own_events_and_shots():
    rules = "coin red > killSprite; red dart > stepBack; blue wand > transformTo stype=mage"
    state = played(duel("Bv  cA", rules), ".R LS .. ..")
    sides = [state.side(player) for player in (0, 1)]
    assert [[event[:3] for event in side.events()] for side in sides] == [
        [("red", "dart", False)],
        [("dart", "red", True)],
    ]
    assert [len(side.observe()["from_avatar"]) for side in sides] == [0, 1]


def test_a_side_offers_the_actions_of_all_that_its_avatar_can_become():
    game = duel("A vB")
    assert game.side(0).actions == ("LEFT", "RIGHT", "DOWN", "UP", "NIL")
    assert game.side(1).actions == ("LEFT", "RIGHT", "DOWN", "UP", "USE", "NIL")


def test_the_other_player_moves_at_random_by_the_forks_seed():
    side = duel("A B").start(3).side(1)

    def reply(seed):
        fork = side.fork(seed)
        fork.step("UP")
        return fork.last_actions

    counts = Counter(map(reply, range(500)))
    assert {second for _, second in counts} == {"UP"}
    assert {first for first, _ in counts} == set(side.game.side(0).actions)
    assert min(counts.values()) > 70
    assert [*map(reply, range(9))] == [*map(reply, range(9))]


def test_a_model_can_be_told_what_the_other_player_does():
    game = duel("Ac cB").side(1)
    model = game.start().load_into(game.new_model())
    model.other_action = game.codes["RIGHT"]
    step_model(model, game.codes["LEFT"])
    assert (model.player, model.state.score, model.other.score, model.other.avatar_alive) == (1, 2, 1, True)
    assert game.current_state(model).last_actions == ("RIGHT", "LEFT")


def test_the_manuals_game_is_clean_and_its_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "two-players.md").read_text("utf-8")
    blocks = re.findall(r"^```(?:vgdl|level|python)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    monkeypatch.chdir(tmp_path)
    Path("scramble.txt").write_text(blocks[0])
    Path("scramble_lvl0.txt").write_text(blocks[1])
    exec(blocks[2] + blocks[3], names := {})
    assert names["game"].warnings == ()
    assert "running" not in names["state"].outcomes


def test_a_side_survives_pickling_its_source_and_a_new_level():
    side = played(duel("Ac cB"), "RL").side(1)
    for game in (pickle.loads(pickle.dumps(side)).game, load_source(side.game.source), side.game.with_level("Ac cB")):
        assert (game.player, game.level_identity, game.restore(side.data).score) == (1, side.game.level_identity, 2)
    with pytest.raises(RollscopeError, match="another game or level"):
        side.load_into(side.game.side(0).new_model())


def test_levels_that_place_the_same_types_keep_their_own_players():
    game = duel("AB")
    assert [avatars(game.with_level(text).start())[1][0] for text in ("ABM", "AMB", "ABM")] == ["blue", "mage", "blue"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda game: game.start().step("UP"), "a pair of actions"),
        (lambda game: game.start().step(("UP",)), "a pair of actions"),
        (lambda game: game.start().step(("UP", ["x"])), "Unknown action"),
        (lambda game: game.side(2), "no player 2"),
        (lambda game: game.start().side(True), "no player True"),
        (lambda game: load_game("zelda").side(1), "only player 0"),
        (lambda game: game.varied(1), "cannot be varied"),
        (lambda game: game.with_level("A"), "only one avatar, and the game has two players"),
    ],
)
def test_mistakes_get_a_clear_error(call, message):
    with pytest.raises(RollscopeError, match=message):
        call(duel("A B"))


@pytest.mark.parametrize(
    ("parts", "advice"),
    [
        ({"endings": "Timeout win=False,Ture"}, "'Ture' in win counts as False"),
        ({"rules": "red pit > killSprite counter=1"}, "counter=1,0"),
    ],
)
def test_what_gvgai_passes_over_is_a_warning(parts, advice):
    assert [advice in problem.message for problem in duel("AB", **parts).warnings] == [True]


def test_a_parameter_without_its_equals_sign_is_a_warning_where_an_ancestor_has_the_class():
    rules = "GameSpace key_handler=PULSE\n SpriteSet\n  rock > Missile color=DARKGREEN\n   stone > orientationDOWN"
    (problem,) = read_vgdl(rules).problems
    assert (problem.severity, "Did you mean 'orientation=DOWN'?" in problem.message) == ("warning", True)
    assert tiny_game(rules, "A", verbatim=True).turn_based


def test_a_bad_second_entry_and_too_long_a_list_are_errors():
    with pytest.raises(VgdlError, match="whole number"):
        duel("AB", "red pit > killSprite scoreChange=1,x")
    with pytest.raises(VgdlError, match="at most 32 entries"):
        nest = f"nest > BomberRandomMissile stypeMissile={','.join(['pit'] * 33)}"
        duel("ABn", "red pit > updateSpawnType spawnPoint=nest stype=coin", sprites=nest, mapping="n > nest")


def test_words_for_two_players_leave_a_one_player_game_as_it_was():
    rules = "BasicGame\n InteractionSet\n  avatar wall > stepBack scoreChange=1{}"
    plain, other = (tiny_game(rules.format(more), "Aw", verbatim=True) for more in ("", ",2 counter=1,1"))
    assert plain.identity == other.identity
    assert "for two-player games" in other.warnings[0].message
    assert (plain.start().scores, plain.start().outcomes, plain.side(0)) == ((0,), ("running",), plain)


@pytest.mark.parametrize(("level", "warnings"), [("AcB", 0), ("A B", 1)])
def test_the_check_command_plays_the_first_tick_with_both_players(level, warnings, tmp_path, capsys):
    (tmp_path / "duel.txt").write_text(duel(level, endings="SpriteCounter stype=coin win=True").source.rules)
    (tmp_path / "duel_lvl0.txt").write_text(level)
    assert main(["check", str(tmp_path / "duel.txt")]) == 0
    assert capsys.readouterr().out.count("is over before the first move") == warnings


def test_the_goal_says_who_wins():
    game = duel("AB", endings="SpriteCounter stype=red win=False,True; Timeout limit=9 count_score=True")
    assert game.goal == "Player 1 wins when no red is left. The higher score wins when time runs out after 9 ticks."


@needs_gvgai
@pytest.mark.bounds
def test_every_official_level_survives_random_play_and_every_game_is_drawn():
    files = [path for path in sorted(GVGAI.glob("games/2player/*.txt")) if "_lvl" not in path.name]
    assert len(files) == 60
    for file in files:
        game = load_game(file)
        assert game.start().draw().std() > 0
        for level in range(5):
            side = game.with_level(file.with_stem(f"{file.stem}_lvl{level}").read_text()).side(level % 2)
            state, rng = side.start(level), random.Random(level)
            while state.status == "running" and state.tick < 100:
                state.step(rng.choice(side.actions))
            assert "stopped" not in str(state.ending)
            assert state.side(0).scores == state.side(1).scores
