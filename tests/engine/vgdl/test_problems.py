"""What a user is told about a faulty game or level, and that a file's dress does not change the game."""

import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rollscope.app.cli import main
from rollscope.engine import GameSource, RollscopeError, load_game, load_source
from rollscope.engine.vgdl import VgdlError, read_vgdl
from rollscope.engine.vgdl.language import (
    CLASSES,
    EFFECTS,
    PYVGDL_CLASSES,
    PYVGDL_EFFECTS,
    SECTIONS,
    UNSUPPORTED_CLASSES,
    UNSUPPORTED_EFFECTS,
)
from support.games import needs_gvgai, official
from support.random_games import random_game

RULES = """\
BasicGame square_size=10
    SpriteSet
        crêpe > Immovable color=GOLD
        wasp > Missile orientation=LEFT speed=0.5
        avatar > MovingAvatar
    LevelMapping
        é > crêpe
        s > wasp
    InteractionSet
        avatar wall > stepBack
        crêpe avatar > killSprite scoreChange=3
        wasp EOS > wrapAround
    TerminationSet
        SpriteCounter stype=crêpe win=True
"""
LEVEL = "wwwww\nwAé w\nw  sw\n"


def problems(rules=RULES, level=LEVEL):
    return read_vgdl(rules, level).problems


def test_the_sample_is_clean():
    assert problems() == []


@pytest.mark.parametrize(
    ("right", "wrong", "line", "advice"),
    [
        ("Immovable", "Imovable", 3, "Did you mean 'Immovable'?"),
        ("Immovable", "immovable", 3, "case-sensitive: write 'Immovable'"),
        ("stepBack", "stepback", 10, "write 'stepBack'"),
        ("killSprite", "killSpirit", 11, "Did you mean 'killSprite'?"),
        ("avatar wall", "avatar wal", 10, "Did you mean 'wall'?"),
        ("SpriteCounter", "SpriteCount", 14, "Did you mean 'SpriteCounter'?"),
        ("stype=crêpe", "stype=crepe", 14, "Did you mean 'crêpe'?"),
        ("stype=crêpe ", "", 14, "needs stype="),
        ("LEFT", "left", 4, "write 'LEFT'"),
        ("speed=0.5", "speed=0,5", 4, "like 2 or 0.5"),
        ("speed=0.5", "Speed=0.5", 4, "write 'speed'"),
        ("speed=0.5", "speed=", 4, "name=value"),
        ("speed=0.5", "cooldown=2.0", 4, "whole number"),
        ("speed=0.5", "speed=1e999", 4, "must be from"),
        ("speed=0.5", "wMult=0.01", 4, "less than a pixel"),
        ("scoreChange=3", "scoreChange=1.5", 11, "whole number"),
        ("win=True", "win=1", 14, "True or False"),
        ("wall > stepBack", "wall stepBack", 10, "subject object > effect"),
        ("wall > stepBack", "wall -> stepBack", 10, "subject object > effect"),
        ("wall > stepBack", "wall\u00a0> stepBack", 10, "no-break space"),
        ("wasp > Missile", "wasp Missile", 4, "name > Class"),
        ("s > wasp", "s > wasp\n        x wasp", 9, "c > type"),
        ("s > wasp", "s > wasps", 8, "Did you mean 'wasp'?"),
        ("        wasp EOS", "          wasp EOS", 12, "nested too deep"),
        ("        wasp EOS", "    wasp EOS", 12, "not inside InteractionSet"),
        ("InteractionSet", "Interactionset", 9, "write 'InteractionSet'"),
        ("InteractionSet", "Interactions", 9, "Did you mean 'InteractionSet'?"),
        ("BasicGame", "Basicgame", 1, "starts with BasicGame"),
        ("square_size=10", "no_players=3", 1, "from 1 to 2"),
        ("EOS > wrapAround", "TIME > flipDirection repeating=True", 12, "timer=1 or more"),
        ("wrapAround", "addTimer ftype=killSprite timer=3", 12, "no subject"),
        ("Missile orientation=LEFT", "Chaser", 4, "needs stype="),
        ("Missile orientation=LEFT", "PathChaser stype=avatar", 4, "obs=wall"),
        ("Immovable", "", 3, "has no class"),
        *(("Immovable", name, 3, f"{name} is unsupported") for name in UNSUPPORTED_CLASSES),
        *(("stepBack", name, 10, f"{name} is unsupported") for name in UNSUPPORTED_EFFECTS),
    ],
)
def test_what_gvgai_drops_in_silence_is_one_error_with_a_fix(right, wrong, line, advice):
    (problem,) = problems(RULES.replace(right, wrong))
    assert (problem.severity, problem.file, problem.line) == ("error", "game", line)
    assert advice in problem.message


@pytest.mark.parametrize(
    ("rules", "level", "where", "advice"),
    [
        (RULES.replace("speed=", "sped="), LEVEL, ("game", 4), "Did you mean 'speed'?"),
        (RULES.replace("s > wasp", "s > wasp\n        z > ghost"), LEVEL, ("game", 9), "undeclared type 'ghost'"),
        (RULES, LEVEL.replace("é ", "é?"), ("level", 2), "'?' is not mapped"),
        (RULES, LEVEL.replace("sw", "sww"), ("level", 3), "longer than the first"),
        (RULES, LEVEL.replace("\n", "  \n"), ("level", 1), "2 wider"),
        (RULES, LEVEL + "  \n", ("level", 4), "1 taller"),
        (RULES.replace("        avatar >", "\t\t\t\t\tavatar >"), LEVEL, ("game", 5), "tab counts as one"),
    ],
)
def test_what_official_games_contain_is_a_warning(rules, level, where, advice):
    game = load_source(GameSource("vgdl", "game", "0", rules, level))
    assert any(
        (problem.file, problem.line) == where and advice in problem.message for problem in problems(rules, level)
    )
    assert {problem.severity for problem in game.warnings} == {"warning"}


def test_edge_and_time_take_any_case():
    assert problems(RULES.replace("EOS > wrapAround", "eos time > flipDirection")) == []


def test_check_lists_every_problem_at_once(tmp_path, capsys):
    game = tmp_path / "fête.txt"
    game.write_text(RULES.replace("Missile", "Misile").replace("stepBack", "back").replace("True", "yes"), "utf-8")
    (tmp_path / "fête_lvl0.txt").write_text(LEVEL.replace("é ", "é?"), "utf-8")
    assert main(["check", str(game)]) == 1
    *lines, summary = capsys.readouterr().out.splitlines()
    places = [line.removeprefix(str(tmp_path))[1:].split(": ")[:2] for line in lines]
    assert places == [
        ["fête.txt:4", "error"],
        ["fête.txt:10", "error"],
        ["fête.txt:14", "error"],
        ["fête_lvl0.txt:2", "warning"],
    ]
    assert summary == "3 errors and 1 warning in the game and 1 level."
    assert main(["check", "zelda"]) == 0


def test_check_prints_a_name_that_the_terminal_cannot(tmp_path, monkeypatch):
    (tmp_path / "game.txt").write_text(RULES.replace("Missile", "Fusée"), "utf-8")
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["check", str(tmp_path / "game.txt")]) == 1
    assert rb"Unknown class 'Fus\xe9e'" in terminal.buffer.getvalue()


DRESSES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "empty lines after": lambda text: text + "\n\n",
    "no final line ending": lambda text: text.rstrip("\n"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "tabs": lambda text: text.replace("    ", "\t").replace(" > ", "\t>\t"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n") if "BasicGame" in text else text,
}


@pytest.mark.parametrize("dress", DRESSES.values(), ids=DRESSES)
def test_a_file_as_users_save_it_is_the_same_game(dress, tmp_path):
    (tmp_path / "game.txt").write_bytes(dress(RULES).encode())
    (tmp_path / "any name.map").write_bytes(dress(LEVEL).encode())
    game, clean = (
        load_game(tmp_path / "game.txt", tmp_path / "any name.map"),
        load_source(GameSource("vgdl", "", "", RULES, LEVEL)),
    )
    assert (game.identity, game.warnings, game.width, game.height) == (clean.identity, (), 5, 3)
    state = game.start(1)
    assert state.sprites() == clean.start(1).sprites()
    state.step("RIGHT")
    assert (state.score, state.status) == (3, "win")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RULES.encode("cp1252"), r"game.txt:3: .*UTF-8"),
        (RULES.encode("utf-16"), "UTF-8"),
        (b"", "empty"),
        (b"#" * 1_000_001, "limit"),
    ],
    ids=["cp1252", "utf-16", "empty", "huge"],
)
def test_an_unreadable_game_is_refused_by_its_cause(content, message, tmp_path):
    (tmp_path / "game.txt").write_bytes(content)
    with pytest.raises(RollscopeError, match=message):
        load_game(tmp_path / "game.txt")


@pytest.mark.parametrize(
    ("game", "level", "message"),
    [
        ("zelad", 0, "Did you mean 'zelda'"),
        ("zelda", 7, "levels are 0, 1, 2, 3, 4"),
        ("no/such.txt", 0, "no such file"),
        ("zelda", "no-such.txt", "no such file"),
        (".", 0, "not a file"),
        (None, 0, "bundled name"),
        ("zelda", None, "number or the path"),
        ("x" * 5000 + ".txt", 0, "too long"),
        ("a\0.txt", 0, "no such file"),
    ],
    ids=lambda value: str(value)[:20].replace("\0", ""),
)
def test_a_bad_argument_says_what_would_do(game, level, message):
    with pytest.raises(RollscopeError, match=message):
        load_game(game, level)


@pytest.mark.parametrize(
    ("rules", "level", "message"),
    [
        (RULES, "\nwAw", "first line is empty"),
        (RULES, "www", "no avatar"),
        (RULES, "A" * 1001, "1,000 a side"),
        (RULES, ("A" * 600 + "\n") * 600, "250,000 cells"),
        (
            RULES.replace("SpriteSet\n", "SpriteSet\n" + "".join(f"        t{n} > Passive\n" for n in range(300))),
            LEVEL,
            "at most 250 types",
        ),
        (RULES.replace("avatar wall", "avatar" + " wall" * 3000), LEVEL, "at most 2,000 rules"),
        (RULES.replace("avatar wall > stepBack", "avatar wall > back\n        " * 20_000), LEVEL, "more errors"),
    ],
    ids=range(7),
)
def test_limits_are_stated(rules, level, message):
    with pytest.raises(VgdlError, match=message):
        load_source(GameSource("vgdl", "game", "0", rules, level))


@needs_gvgai
def test_invest_names_an_effect_that_gvgai_lacks():
    with pytest.raises(VgdlError, match=r"invest.txt:37: error: Unknown effect 'killIfScoreNegative'"):
        official("invest")


WORDS = [*CLASSES, *EFFECTS, *SECTIONS, ">", "=", "#", "\n", "\n   ", "\t", "EOS", "TIME", "t0", "t1", "avatar", "wall"]
WORDS += [
    *PYVGDL_CLASSES,
    *PYVGDL_EFFECTS,
    ">>",
    "t0>",
    "color=(1,",
    "color=#abc",
    "counter=1,",
    "win=,True",
    "no_counters=1",
]
EXTREMES = [
    f"{name}={value}"
    for name in (
        "speed",
        "wMult",
        "mass",
        "friction",
        "gravity",
        "cooldown",
        "limit",
        "value",
        "timer",
        "offset",
        "stype",
        "square_size",
        "angle_diff",
    )
    for value in ("0", "-1", "1000", "-1000000000", "1000000000", "t0")
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 999), st.booleans(), st.sampled_from(WORDS) | st.sampled_from(EXTREMES) | st.text(max_size=3)
    ),
    max_size=4,
)


@pytest.mark.bounds
@settings(max_examples=250)
@given(st.integers(0, 10**6), EDITS, st.none() | st.text("Awbcd é\n\r\t", max_size=40))
def test_any_input_gives_a_game_that_runs_or_a_clear_error(seed, edits, other_level):
    rules, level = random_game(seed, players=1 + seed % 2)
    words = rules.split(" ")
    for position, replaces, word in edits:
        words[position % len(words) : position % len(words) + replaces] = [word]
    try:
        game = load_source(GameSource("vgdl", "game", "0", " ".join(words), other_level or level))
    except VgdlError as error:
        assert any(problem.severity == "error" and problem.line >= 1 for problem in error.problems)
        return
    game = game.side(game.players - 1)
    state = game.start(seed)
    while state.tick < 25 and state.status == "running" and len(state.look()) < 1000:
        state.step(game.actions[(seed + state.tick) % len(game.actions)])
        assert state.grid().shape == (len(game.types), game.height, game.width)
        assert state.fork(1).fingerprint() == state.fingerprint()
