import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rollscope import assets
from rollscope.app.editing.draft import Draft
from rollscope.app.editing.recovery import Recovery, has_unsaved_work, read_backup
from rollscope.engine import RollscopeError, load_game, load_source

SAMPLE = Path(__file__).with_name("backup-format-1.json")


@pytest.fixture
def own(tmp_path):
    path = tmp_path / "mine.txt"
    Draft.open(assets.GAMES / "zelda.txt").save(path)
    return path


def test_a_bundled_game_is_a_copy_that_cannot_be_saved_over_it():
    draft = Draft.of(load_game("zelda", 3))
    assert (draft.path, draft.level, draft.is_edited) == (None, "3", False)
    assert [sheet.path for sheet in draft.levels.values()] == [None] * 5
    with pytest.raises(RollscopeError, match="bundled"):
        draft.save(assets.GAMES / "zelda.txt")


def test_a_saved_copy_is_the_same_game_on_every_level(own):
    for level in range(5):
        assert load_game(own, level).start(1).data == load_game("zelda", level).start(1).data


def test_the_template_has_no_problem():
    assert load_source(Draft.new().source()).warnings == ()


def test_saved_files_have_no_mark_no_carriage_return_and_no_empty_last_row(own):
    level = own.with_name("mine_lvl0.txt")
    level.write_bytes(b"\xef\xbb\xbfwwww\r\nwAkD\r\n\r\n")
    draft = Draft.open(own)
    draft.layout.text = draft.layout.text.replace("k", "é")
    assert draft.overwritten(own) == []
    draft.save(own)
    assert level.read_bytes() == "wwww\nwAéD\n".encode()
    assert (draft.is_edited, draft.overwritten(own)) == (False, [])


def test_only_edited_files_are_written_and_outside_changes_to_them_are_noticed(own):
    draft = Draft.open(own)
    draft.rules.text += "# mine\n"
    own.with_name("mine_lvl1.txt").write_text("theirs")
    assert draft.overwritten(own) == []
    own.write_text("theirs")
    assert draft.overwritten(own) == [own]
    draft.save(own)
    assert own.with_name("mine_lvl1.txt").read_text() == "theirs"


def test_saving_elsewhere_notices_levels_in_the_way(own):
    other = own.with_name("other_lvl2.txt")
    other.write_text("theirs")
    assert Draft.open(own).overwritten(own.with_name("other.txt")) == [other]


def test_a_level_of_any_name_is_saved_in_place_and_numbered_in_a_copy(own):
    odd = own.with_name("odd one.txt")
    odd.write_text("AkD\n")
    draft = Draft.of(load_game(own, odd))
    draft.layout.text = "A.kD\n"
    draft.save(own)
    assert odd.read_text() == "A.kD\n"
    draft.save(own.with_name("copy.txt"))
    assert own.with_name("copy_lvl5.txt").read_text() == "A.kD\n"


def test_a_level_file_opens_its_game_at_that_level(own):
    draft = Draft.open(own.with_name("mine_lvl3.txt"))
    assert (draft.path, draft.level) == (own, "3")


def test_a_new_level_takes_the_first_free_number(own):
    own.with_name("mine_lvl2.txt").unlink()
    draft = Draft.open(own)
    draft.add_level("AkD")
    draft.save(own)
    assert load_game(own, 2).width == 3


def test_a_game_whose_file_has_changed_is_edited_as_a_copy(own):
    game = load_game(own)
    own.write_text("BasicGame\n")
    draft = Draft.of(game)
    assert (draft.path, draft.rules.text) == (None, game.source.rules)


@pytest.mark.parametrize("name", ["mine.txt/below.txt", "mine_lvl0.txt"])
def test_a_refused_save_keeps_the_work_unsaved(own, name):
    draft = Draft.open(own)
    draft.rules.text += "# mine\n"
    with pytest.raises(RollscopeError):
        draft.save(own.parent / name)
    assert (draft.is_edited, draft.path) == (True, own)


def test_work_survives_a_process_that_dies():
    script = """
import os
from rollscope.app.editing.draft import Draft
from rollscope.app.editing.recovery import Recovery
draft, recovery = Draft.new(), Recovery()
draft.add_level("A\\u00e9")
recovery.keep(draft)
os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert has_unsaved_work()
    recovery = Recovery()
    draft = recovery.adopt()
    assert (draft.level, draft.layout.text, draft.is_edited) == ("1", "Aé", True)
    assert Recovery().adopt() is None  # it is another editor's now
    recovery.discard()
    assert not has_unsaved_work()


def test_the_first_format_of_backup_opens():
    draft = read_backup(SAMPLE)
    assert (draft.name, draft.level, draft.layout.text, draft.is_edited) == ("my-game", "1", "Acg\n", True)
    assert load_source(draft.source()).width == 3


@pytest.mark.parametrize("damage", [('"format": 1', '"format": 2'), ("{", "["), ('"level": "1"', '"level": "7"')])
def test_an_unreadable_backup_is_set_aside_and_not_lost(data_folder, damage):
    (data_folder / "drafts").mkdir()
    file = Path(shutil.copy(SAMPLE, data_folder / "drafts" / "a.json"))
    file.write_text(text := file.read_text().replace(*damage))
    with pytest.raises(RollscopeError, match=r"kept as a\.unread"):
        Recovery().adopt()
    assert file.with_suffix(".unread").read_text() == text
    assert Recovery().adopt() is None
