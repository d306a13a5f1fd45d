"""Levels are found, opened and saved under the names that people give them."""

import pytest

from rollscope.app.catalogue import Catalogue
from rollscope.app.cli import main
from rollscope.app.editing.draft import NEW_RULES, Draft
from rollscope.engine import RollscopeError, list_levels, load_game

NAMINGS = [
    "_lvl{}.txt",
    "_level_{}.txt",
    "_level{}.txt",
    "_lvl_{}.txt",
    "-Level-{}.TXT",
    "_lvl{:02}.txt",
    "level{}.txt",
]


@pytest.fixture
def game(tmp_path):
    path = tmp_path / "cave [1].txt"
    path.write_text(NEW_RULES)
    return path


def add_level(game, ending, width=2):
    path = game.with_name(game.stem + ending)
    path.write_text("A".ljust(width, "c") + "\n")
    return path


@pytest.mark.parametrize("naming", NAMINGS)
def test_levels_are_listed_loaded_and_checked(naming, game, capsys):
    files = {number: add_level(game, naming.format(number), number + 2) for number in (0, 2, 10)}
    add_level(game, "_two" + naming.format(1))
    assert list(list_levels(game)) == [0, 2, 10]
    for number, file in files.items():
        for loaded in (load_game(game, number), load_game(game, str(number)), load_game(game, file)):
            assert (loaded.width, loaded.source.level, loaded.level_path) == (number + 2, str(number), file)
    with pytest.raises(RollscopeError, match="levels are 0, 2, 10"):
        load_game(game, 1)
    assert main(["check", str(game)]) == 0
    assert capsys.readouterr().out == "0 errors and 0 warnings in the game and 3 levels.\n"
    catalogue = Catalogue(game.parent, (40, 40))
    catalogue.fill()
    assert [(entry.location, entry.levels, entry.problem) for entry in catalogue.entries] == [(game, [0, 2, 10], "")]


@pytest.mark.parametrize("naming", NAMINGS)
def test_the_editor_keeps_a_games_naming(naming, game):
    file = add_level(game, naming.format(1))
    draft = Draft.open(file)
    assert (draft.path, draft.level) == (game, "1")
    draft.layout.text = "Acc\n"
    draft.add_level("Accc\n")
    draft.save(game)
    written = {path.name.removeprefix(game.stem): path.read_text() for path in game.parent.iterdir() if path != game}
    assert written == {naming.format(1): "Acc\n", naming.format(0): "Accc\n"}


def test_saving_over_another_game_asks_about_its_levels(game):
    file = add_level(game, "_level_0.txt")
    assert Draft.new().overwritten(game) == [game, file]


def test_gvgais_name_wins_a_number_and_check_says_so(game, capsys):
    other, usual = add_level(game, "_level_0.txt", 5), add_level(game, "_lvl0.txt")
    assert (load_game(game).level_path, load_game(game, other).source.level) == (usual, other.name)
    assert main(["check", str(game)]) == 0
    assert f"{other}:1: warning: This level's number means {usual.name}" in capsys.readouterr().out


def test_a_game_that_is_named_like_a_level_is_a_game(game):
    sequel = game.with_name(f"{game.stem}_level_2.txt")
    sequel.write_text(NEW_RULES)
    assert (list(list_levels(game)), Draft.open(sequel).path) == ([], sequel)


def test_with_no_level_the_likely_files_are_named(game, capsys):
    (game.parent / "maps").mkdir()
    files = {
        "maps/big.txt": "wAw\nwcw\n",
        "cave [1] easy.txt": "Ac",
        "notes.txt": "To do\nmore ghosts",
        "b.txt": NEW_RULES,
    }
    for name, text in (files | {"b_lvl0.txt": "Ac\ncc"}).items():
        (game.parent / name).write_text(text)
    assert main(["check", str(game)]) == 0
    warning, summary = capsys.readouterr().out.splitlines()
    assert warning.endswith("Likely level files: cave [1] easy.txt, maps/big.txt.")
    assert summary == "0 errors and 1 warning in the game and 0 levels."
    with pytest.raises(RollscopeError, match=r"maps/big\.txt"):
        load_game(game)
