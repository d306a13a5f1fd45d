import pytest
from hypothesis import given
from hypothesis import strategies as st

from rollscope.app.editing.checking import check
from rollscope.app.editing.draft import NEW_LEVEL, NEW_RULES
from rollscope.app.editing.language import TOP, Role, explain, suggest, tokens
from rollscope.engine import GameSource, load_game
from rollscope.engine.vgdl.language import SECTIONS


@pytest.fixture(scope="module")
def zelda():
    return load_game("zelda").description


@pytest.mark.parametrize(
    ("section", "line", "expected"),
    [
        ("SpriteSet", " a > Chaser stype=b cons=1 # c", "TYPE SIGN KEYWORD PARAMETER TYPE PARAMETER VALUE COMMENT"),
        ("SpriteSet", " a > Chasr", "TYPE SIGN"),
        ("LevelMapping", " = > a b", "VALUE SIGN TYPE TYPE"),
        ("InteractionSet", " a eos > stepBack", "TYPE KEYWORD SIGN KEYWORD"),
        ("InteractionSet", " TerminationSet", "SECTION"),
        ("TerminationSet", " Timeout limit=1", "KEYWORD PARAMETER VALUE"),
    ],
)
def test_each_word_gets_its_role(section, line, expected):
    assert " ".join(token.role.name for token in tokens(line, section)) == expected


@pytest.mark.parametrize(
    ("section", "line", "first"),
    [
        (TOP, "Bas|", ["BasicGame"]),
        (TOP, "BasicGame sq|", ["square_size="]),
        ("SpriteSet", " x > randomn|", ["RandomNPC"]),
        ("SpriteSet", " x > Chaser |", ["stype=", "cons="]),
        ("SpriteSet", " x > Chaser | stype=key", ["cons="]),
        ("SpriteSet", " bat > con|", ["cons="]),  # its class is its parent's
        ("SpriteSet", " x > ShootAvatar stype=key,sw|", ["sword"]),
        ("SpriteSet", " x > Missile orientation=L|", ["LEFT"]),
        ("LevelMapping", " x > flagstones s|", ["seeker", "slime", "spider", "sword"]),
        ("InteractionSet", " key EO|", ["EOS"]),
        ("InteractionSet", " key wall > stepB|", ["stepBack"]),
        ("InteractionSet", " key TIME > killSprite tim|", ["timer="]),
        ("InteractionSet", " key wall > shieldFrom ftype=killSp|", ["killSprite"]),
        ("InteractionSet", " Term|", ["TerminationSet"]),
        ("TerminationSet", " Time|", ["Timeout"]),
        ("TerminationSet", " Timeout win=|", ["True", "False"]),
        ("InteractionSet", " # key|", []),
        ("SpriteSet", " x > Missile speed=|", []),
    ],
)
def test_suggestions_fit_their_place(zelda, section, line, first):
    _, found = suggest(*line.split("|"), section, zelda)
    assert [suggestion.text for suggestion in found[: len(first) or None]] == first


def test_a_word_under_the_pointer_is_explained(zelda):
    assert "Default: 1." in explain(" x > Missile cool", "down=3 speed=1", "SpriteSet", zelda)
    assert explain(" mon", "ster wall > stepBack", "InteractionSet", zelda) == "RandomNPC; includes bat, spider, slime"


@given(
    st.lists(st.sampled_from([*" \t>=,#é😀", "bat", "Chaser", "stype=", "TIME", "killSprite"])).map("".join), st.data()
)
def test_any_line_can_be_coloured_and_completed(zelda, line, data):
    section, cut = data.draw(st.sampled_from([TOP, *SECTIONS])), data.draw(st.integers(0, len(line)))
    edges = [edge for token in tokens(line, section) for edge in token[:2]]
    assert edges == sorted(edges)
    assert line[:cut].endswith(suggest(line[:cut], line[cut:], section, zelda)[0])


def test_problems_are_placed_in_their_file_and_on_their_line():
    rules = NEW_RULES.replace("coin avatar > killSprite", "coin avatar > kilSprite")
    checked = check(GameSource("vgdl", "g", "0", rules, NEW_LEVEL.replace("g", "?")))
    assert [finding[:3] for finding in checked.findings] == [(False, 19, True), (True, 6, False)]
    assert (checked.game, checked.palette) == (None, None)


@pytest.mark.parametrize("layout", ["", "www"])
def test_a_level_that_cannot_be_played_can_still_be_painted(layout):
    checked = check(GameSource("vgdl", "g", "0", NEW_RULES, layout))
    assert checked.game is None
    assert list(checked.palette.letters) == list("w.cgA ")


def test_tight_arrows_and_pyvgdls_words_are_coloured_and_completed():
    roles = [token.role for token in tokens("a b>nothing", "InteractionSet")]
    assert roles == [Role.TYPE, Role.TYPE, Role.SIGN, Role.KEYWORD]
    assert Role.COMMENT not in [token.role for token in tokens("a > Passive color=#8000ff", "SpriteSet")]
    stem, offered = suggest("a b>stepB", "", "InteractionSet", None)
    assert (stem, offered[0].text) == ("stepB", "stepBack")
