"""Games as rule generators, py-vgdl's users and older versions of GVGAI wrote them."""

import random
import re

import pytest

from rollscope.app.cli import main
from rollscope.engine.vgdl import read_vgdl
from rollscope.engine.vgdl.colors import COLORS
from rollscope.engine.vgdl.language import CLASSES, PYVGDL_CLASSES, PYVGDL_UNSUPPORTED
from support.games import tiny_game
from support.random_games import random_game

RULES = """\
BasicGame square_size=10
    SpriteSet
        plant > Immovable
            moss > color=GREEN
        seed > Resource limit=5
        husk >
        avatar > MovingAvatar
    LevelMapping
        m > moss
        > > seed
    InteractionSet
        avatar wall > stepBack
        seed avatar > collectResource scoreChange=2
        moss avatar > killSprite
    TerminationSet
        SpriteCounter stype=moss win=True
"""
LEVEL = "A>>m"
MOSS_RULE = "moss avatar > killSprite"


def game_with(old, new):
    assert old in RULES
    return tiny_game(RULES.replace(old, new), LEVEL)


def problems(rules):
    return read_vgdl(rules, LEVEL).problems


def played(game, steps=3):
    state = game.start(0)
    for _ in range(steps):
        state.step("RIGHT")
    return state


def assert_same(game, other):
    assert game.level_identity == other.level_identity


@pytest.mark.parametrize("arrow", [">", " >", "> ", "\t>"])
def test_an_arrow_needs_no_spaces(arrow):
    game = tiny_game(re.sub(r"(?<=\S) > ?", arrow, RULES), LEVEL)
    assert_same(game, tiny_game(RULES, LEVEL))
    assert game.warnings == ()


@pytest.mark.parametrize("seed", range(20))
def test_tight_and_doubled_arrows_change_no_random_game(seed):
    rules, level = random_game(seed)
    rng = random.Random(seed)
    respelt = re.sub(" > ", lambda _: rng.choice([">", " >", "> ", " > > ", " >> "]), rules)
    clean, other = read_vgdl(rules, level), read_vgdl(respelt, level)
    assert other.level.identity(other.description.identity()) == clean.level.identity(clean.description.identity())
    assert (other.level.census, other.level.overflowed) == (clean.level.census, clean.level.overflowed)


def test_an_arrow_in_a_name_or_a_value_stays_there():
    game = tiny_game(RULES.replace("moss", "a>b").replace("color=GREEN", "img=x>y"), LEVEL)
    assert (game.types[3].name, game.types[3].image, game.warnings) == ("a>b", "x>y", ())


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("> killSprite > killSprite scoreChange=1", "> killSprite scoreChange=1"),
        ("> stepBack scoreChange=4 > killSprite", "> killSprite scoreChange=4"),
        ("> stepBack scoreChange=4>killSprite scoreChange=1", "> killSprite scoreChange=1"),
        ("> transformTo stype=seed > killSprite", "> killSprite"),
        ("> spawn stype=seed > transformTo", "> transformTo stype=seed"),
        ("> moss avatar > noSuchEffect > killBoth", "> killBoth"),
        ("> nothing > killBoth", "> killBoth"),
        (">> killBoth", "> killBoth"),
        ("> killBoth > scoreChange=1", "> killBoth scoreChange=1"),
        ("> killBoth >", "> killBoth"),
    ],
)
def test_of_several_arrows_the_last_effect_counts_with_every_parameter(written, meant):
    game = game_with("> killSprite", written)
    assert_same(game, game_with("> killSprite", meant))
    (warning,) = game.warnings
    assert (warning.line, "more than one '>'" in warning.message) == (14, True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("plant >", "plant > Passive >"),
        ("m > moss", "m > > moss"),
        ("SpriteCounter ", "SpriteCounter > "),
        ("SpriteCounter ", "SpriteCounter>"),
    ],
)
def test_a_spare_arrow_in_another_section_is_one_warning(old, new):
    game = game_with(old, new)
    assert_same(game, tiny_game(RULES, LEVEL))
    assert len(game.warnings) == 1


@pytest.mark.parametrize(
    ("spelling", "rgb"),
    [
        ("gold", COLORS["GOLD"]),
        ("Light_Grey", COLORS["LIGHTGRAY"]),
        ("PURPLE", (128, 0, 128)),
        ("cyan", (0, 255, 255)),
        ("DARKPURPLE", (76, 0, 76)),
        ("(1,2,3)", (1, 2, 3)),
        ("( 1, 2, 3 )", (1, 2, 3)),
        ("1,2,3", (1, 2, 3)),
        ("rgb(1, 2, 3)", (1, 2, 3)),
        ("#0A0b0C # a comment", (10, 11, 12)),
        ("0x0a0b0c", (10, 11, 12)),
        ("#f00", (255, 0, 0)),
    ],
)
def test_colours_are_read_in_their_usual_spellings(spelling, rgb):
    game = game_with("GREEN", spelling)
    assert game.types[3].color == rgb
    is_foreign_name = spelling.replace("_", "").isalpha() and rgb not in COLORS.values()
    assert ["GVGAI has no colour" in str(problem) for problem in game.warnings] == [True] * is_foreign_name


@pytest.mark.parametrize("word", ["OCTARINE", "GREN", "(300,0,0)", "7", "é"])
def test_an_unknown_colour_gets_a_stand_in(word):
    game = game_with("Immovable\n            moss > color=GREEN", f"Immovable color={word}\n            moss >")
    (warning,) = game.warnings
    assert (warning.line, "stand-in" in warning.message) == (3, True)
    assert game.types[2].color == game.types[3].color is not None
    assert played(game).status == "win"


def test_grid_physics_has_an_old_name():
    game = game_with("limit=5", "limit=5 physicstype=GridPhysics")
    assert_same(game, tiny_game(RULES, LEVEL))
    assert game.warnings == ()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (MOSS_RULE, "moss avatar > transformTo stype=husk"),
        (MOSS_RULE, "moss avatar > spawn stype=husk\n        moss avatar > killSprite"),
        (MOSS_RULE, "moss avatar > transformToAll stype=moss stypeTo=husk"),
        (MOSS_RULE, "moss TIME > spawn stype=husk timer=2 nextExecution=2"),
    ],
)
def test_a_game_stops_in_words_when_a_type_with_no_class_is_due(old, new):
    game = game_with(old, new)
    (warning,) = game.warnings
    assert (warning.line, "line 14 can create it" in warning.message) == (6, True)
    state = played(game, 2)
    assert state.status == "running"
    state.step("RIGHT")
    assert state.status == "loss"
    assert "husk was due, but it has no class (line 6)" in state.ending


def test_a_weapon_with_no_class_matters_only_once_it_is_fired():
    game = game_with("MovingAvatar", "ShootAvatar stype=husk")
    assert played(game).status == "win"
    state = game.start(0)
    state.step("USE")
    assert "no class" in state.ending


@pytest.mark.parametrize(
    ("rule", "score"),
    [
        ("avatar moss > nothing", 4),
        ("avatar moss > nothing scoreChange=3", 7),
        ("avatar moss > changeScore value=-9", -5),
        ("moss avatar > changeScore value=10 scoreChange=1", 15),
        ("avatar TIME > changeScore value=10 timer=1 repeating=True", 34),
    ],
)
def test_pyvgdl_effects_only_score(rule, score):
    game = game_with(MOSS_RULE, rule)
    state = played(game)
    assert (state.score, state.status) == (score, "running")
    assert ["GVGAI's timing" in warning.message for warning in game.warnings] == [True]


def test_change_score_scores_at_an_edge_and_needs_a_value():
    assert played(game_with(MOSS_RULE, "avatar EOS > changeScore value=10"), 4).score == 14
    assert "needs value" in problems(RULES.replace("killSprite", "changeScore"))[0].message


@pytest.mark.parametrize(("limit", "status"), [(1, "running"), (2, "win")])
def test_kill_if_other_has_less(limit, status):
    assert played(game_with("killSprite", f"killIfOtherHasLess resource=seed limit={limit}")).status == status


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("ResourcePack res_type=moss", "Resource resource_name=moss"),
        ("orientation=UP OrientedSprite", "Passive orientation=UP is_oriented=True"),
        ("Missile orientation=(-1, 0)", "Missile orientation=LEFT"),
        ("Missile physicstype=NoFrictionPhysics", "Missile physicstype=CONT"),
        ("Spreader orientation=(1,0)", "Spreader orientation=RIGHT stype=seed"),
        *PYVGDL_CLASSES.items(),
    ],
)
def test_pyvgdl_types_are_gvgais(written, meant):
    game, clean = game_with("Resource limit=5", written), game_with("Resource limit=5", meant)
    assert_same(game, clean)
    assert len(game.warnings) == len(clean.warnings) + 1


def test_one_warning_names_all_of_pyvgdls_words():
    sprites = RULES[RULES.index("    SpriteSet") : RULES.index("    LevelMapping")]
    rules = RULES.replace(sprites, "").replace("stepBack", "nothing") + sprites.replace("Resource", "ResourcePack")
    (warning,) = problems(rules)
    assert "found: nothing, ResourcePack, a SpriteSet after the rules." in warning.message


def test_a_parameter_that_gvgai_ignores_is_ignored_in_its_games():
    assert_same(game_with("limit=5", "limit=5 res_type=moss"), tiny_game(RULES, LEVEL))


def test_a_class_that_only_pyvgdl_would_use_is_pointed_out():
    game = game_with("color=GREEN", "ResourcePack")
    assert game.description.types["moss"].sprite_class is CLASSES["Immovable"]
    assert any("takes its ancestor's class" in warning.message for warning in game.warnings)


@pytest.mark.parametrize("word", PYVGDL_UNSUPPORTED)
def test_pyvgdls_other_words_are_refused_with_the_nearest(word):
    old, new = ("stepBack", word) if word[0].islower() else ("Resource limit=5", word)
    (problem,) = problems(RULES.replace(old, f"Passive physicstype={word}" if "Physics" in word else new))
    assert (problem.severity, PYVGDL_UNSUPPORTED[word] in problem.message) == ("error", True)


@pytest.mark.parametrize(
    "rules",
    [
        RULES.replace(" " * 8, "\t"),
        RULES.replace("        seed avatar", "\tseed avatar"),
        RULES.replace("        seed avatar", "    \tseed avatar"),
        RULES.replace("            moss", "\t    moss"),
        RULES.replace("            moss", "\t\tmoss"),
        RULES.replace("        seed >", "    \tseed >"),  # to GVGAI, the avatar is then a seed
    ],
    ids=range(6),
)
def test_a_file_that_nests_only_with_tabs_of_eight_is_read_so(rules):
    game = tiny_game(rules, LEVEL, verbatim=True)
    assert_same(game, tiny_game(RULES, LEVEL))
    assert ["eight columns" in warning.message for warning in game.warnings] == [True]


def test_a_file_that_nests_both_ways_is_read_as_by_gvgai():
    game = tiny_game(RULES.replace("        husk", "    \t\thusk"), LEVEL, verbatim=True)
    assert game.description.types["husk"].ancestors == []


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("game.py", f'level = """\n{LEVEL}\n"""\ngame = """\n{RULES}"""\nopen("ran", "w")', "copy its two strings"),
        ("game.txt", f"import vgdl\ngame = '''\\\n# mine\n{RULES}'''", "copy its two strings"),
        ("game.py", "from other import game", "copy its two strings"),
        ("game.txt", RULES.replace("BasicGame", "GameSpace") + "    ParameterSet\n", "GameSpace files are unsupported"),
    ],
    ids=range(4),
)
def test_another_kind_of_file_gets_one_message(name, text, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(text)
    assert main(["check", name]) == 1
    problem, _summary = capsys.readouterr().out.splitlines()
    assert message in problem
    assert not (tmp_path / "ran").exists()
