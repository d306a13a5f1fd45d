import json
import os
import shutil
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rollscope.app.cli import main
from rollscope.controllers import make_controller
from rollscope.engine import Action, Decision, RollscopeError, load_game
from rollscope.engine.recording import Recording
from rollscope.engine.seeds import make_seeds
from rollscope.learners.demonstrations import (
    Library,
    Recorder,
    collect,
    counted_moves,
    read_demonstration,
    record_game,
    recorder,
)
from support.open_files import held_open

SAMPLE = Path(__file__).parent / "samples" / "version-1.rolldemo"
LETTERS = {"L": "LEFT", "R": "RIGHT", ".": "NIL"}


@pytest.fixture(scope="module")
def game():
    return load_game("rapid-roll-hard")


def test_version_1_spelled_use_as_x():
    ((_, _, actions),) = read_demonstration(SAMPLE.with_name("version-1-use.rolldemo")).stretches()
    assert actions == ["LEFT", "USE", "NIL"]


class Table:
    """A timeline with a recorder that hears every move."""

    def __init__(self, game, folder):
        self.timeline, self.heard = Recording(game, 3), []
        self.recorder = Recorder(folder, lambda *stretch: self.heard.append(stretch))

    def play(self, moves, player="human", at=None):
        tick = self.timeline.branch.ticks if at is None else at
        for letter in moves:
            state = self.timeline.play(tick, LETTERS[letter], player)
            self.recorder.note(self.timeline)
            tick += 1
            if state.status != "running":
                return


def transitions(stretches):
    found = []
    for name, state, actions in stretches:
        state = state.copy()
        for action in actions:
            found.append((name, state.tick, state.data, action))
            state.step(action)
    return sorted(found)


def outline(folder, game):
    stretches = collect(folder, game).required().stretches
    return sorted((state.tick, len(actions), name.split(":")[1]) for name, state, actions in stretches)


def scripted(game, folder, seed=0, max_ticks=60):
    made = record_game(game, seed, make_controller("scripted", game).decide, "scripted", folder, max_ticks)
    return folder / f"{made.name}.rolldemo"


def test_a_whole_game_is_kept_with_its_end(game, tmp_path):
    table = Table(game, tmp_path)
    table.play("." * 200)
    found = read_demonstration(table.recorder.path)
    assert (found.status, found.ticks, found.seed) == ("loss", table.timeline.branch.ticks, 3)
    assert found.is_whole_game_by("human")
    assert found.recording().branch.state_at(found.ticks).data == table.timeline.branch.state_at(found.ticks).data


def test_taking_over_and_handing_back_shows_only_the_demonstrators_moves(game, tmp_path):
    table = Table(game, tmp_path)
    for moves, player in [("LR.", "dqn"), ("RL", "human"), ("..", "mcts"), ("L", "human"), ("R..", "planner")]:
        table.play(moves, player)
    table.play("." * 200, "dqn")
    assert table.timeline.branch.status == "loss"
    assert outline(tmp_path, game) == [(3, 2, "human"), (7, 1, "human"), (8, 3, "planner")]
    found = read_demonstration(table.recorder.path)
    assert (found.players, found.outcome) == ({"human": 3, "planner": 3}, "cut short")
    assert not found.is_whole_game_by("human")
    assert [span.controller for span in found.recording().branch.spans] == ["dqn", "human", "mcts", "human", "planner"]


def test_watching_an_agent_leaves_no_file(game, tmp_path):
    table = Table(game, tmp_path)
    table.play("LLRR", "mcts")
    table.recorder.close()
    assert not list(tmp_path.iterdir())


def test_moves_that_were_not_noted_are_not_shown(game, tmp_path):
    table = Table(game, tmp_path)
    table.play("LR")
    table.timeline.play(2, "NIL", "human")
    table.play("RL")
    table.recorder.close()
    assert outline(tmp_path, game) == [(0, 2, "human"), (3, 2, "human")]


def test_a_rewind_starts_a_new_file_and_repeated_moves_count_once(game, tmp_path):
    table = Table(game, tmp_path)
    table.play("LRLRLR")
    table.play("LR..", at=2)
    table.recorder.close()
    assert outline(tmp_path, game) == [(0, 6, "human"), (4, 2, "human")]
    assert len(list(tmp_path.iterdir())) == 2


def test_moves_stay_counted_when_their_game_is_come_back_to_or_their_file_is_opened(game, tmp_path):
    table = Table(game, tmp_path)
    first = table.timeline
    table.play("LRLR")
    path, table.timeline = table.recorder.path, Recording(game, 4)
    table.play(".")
    table.timeline = first
    table.play("LRL", at=0)
    table.timeline = table.recorder.reopen(read_demonstration(path))
    table.play("LR..", at=2)
    table.recorder.close()
    assert outline(tmp_path, game) == [(0, 1, "human"), (0, 4, "human"), (4, 2, "human")]


TURNS = st.tuples(st.integers(0, 3), st.floats(0, 1.5), st.text("LR.", min_size=1, max_size=6), st.booleans())


@settings(max_examples=40)
@given(turns=st.lists(TURNS, min_size=1, max_size=10))
def test_any_rewinding_shows_each_transition_once_and_live_as_in_the_files(game, tmp_path_factory, turns):
    folder = tmp_path_factory.mktemp("play")
    table, expected = Table(game, folder), {}
    for number, share, moves, by_human in turns:
        branch = table.timeline.switch(number % len(table.timeline.branches))
        start = min(int(share * branch.ticks), branch.ticks - (branch.status != "running"))
        table.play(moves, "human" if by_human else "dqn", at=start)
        branch = table.timeline.branch
        for tick in range(start, branch.ticks if by_human else 0):
            expected[branch.actions[: tick + 1].tobytes()] = (tick, branch.state_at(tick).data)
    table.recorder.close()
    stored = transitions(collect(folder, game).stretches)
    assert stored == transitions(table.heard)
    assert sorted((tick, data) for _, tick, data, _ in stored) == sorted(expected.values())


def test_the_file_is_never_more_than_half_a_second_behind(game, tmp_path, monkeypatch):
    table = Table(game, tmp_path)
    monkeypatch.setattr(recorder.time, "perf_counter", lambda: table.timeline.branch.ticks / 30)
    for tick in range(1, 60):
        table.play(".")
        assert tick - read_demonstration(table.recorder.path).ticks <= 15


def test_a_file_cut_anywhere_is_cut_short_and_never_a_death(game, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "SAVE_EVERY_S", 0)
    table = Table(game, tmp_path)
    table.play("." * 200)
    content = table.recorder.path.read_bytes()
    for size in range(content.index(b"\n"), len(content) - 1, 97):
        table.recorder.path.write_bytes(content[:size])
        found = read_demonstration(table.recorder.path)
        assert found.outcome == "cut short"
        assert sum(len(stretch.actions) for stretch in found.stretches(game)) == content[: size + 1].count(b"\n") - 1


def test_line_endings_and_a_byte_order_mark_change_nothing(game, tmp_path):
    path = scripted(game, tmp_path)
    clean = read_demonstration(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b" \r\n") + b"\r\n")
    assert read_demonstration(path) == clean


def rewrite(path, line, **changes):
    """Change a line, and mend the checksums."""
    records, crc = [json.loads(text) for text in path.read_text().splitlines()], 0
    records[line] |= changes
    for record in records:
        del record["crc"]
        record["crc"] = crc = zlib.crc32(json.dumps(record, sort_keys=True).encode(), crc)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(bytes(range(256))),
        lambda path: path.write_text("[" * 100_000),
        lambda path: path.write_text(path.read_text().replace('"seed": 0', '"seed": 1')),
        lambda path: path.write_text("".join(path.read_text().splitlines(keepends=True)[::2])),
        lambda path: rewrite(path, 0, version=99),
        lambda path: rewrite(path, 0, seed="0"),
        lambda path: rewrite(path, 0, game={"kind": "rapid-roll"}),
        lambda path: rewrite(path, 1, moves="Q"),
        lambda path: rewrite(path, -1, score=12_345),
        lambda path: rewrite(path, -1, status="loss"),
        lambda path: rewrite(path, -1, moves="." * 1_000_000),
    ],
)
def test_a_damaged_file_is_refused_by_name(game, tmp_path, damage):
    scripted(game, tmp_path, seed=1)
    path = scripted(game, tmp_path)
    damage(path)
    collection = collect(tmp_path, game)
    assert len(collection.demonstrations) == 1
    with pytest.raises(RollscopeError, match=path.name):
        collection.required()


def test_another_games_file_is_left_out_by_name(game, tmp_path):
    path = scripted(load_game("rapid-roll-easy"), tmp_path)
    for location in (path, tmp_path):
        with pytest.raises(RollscopeError, match=f"{path.name}: this is a demonstration of rapid-roll-easy"):
            collect(location, game).required()
    scripted(game, tmp_path)
    assert len(collect(tmp_path, game).required().foreign) == 1


def test_a_copy_of_a_file_counts_once(game, tmp_path):
    shutil.copy(scripted(game, tmp_path), tmp_path / "copy.rolldemo")
    assert outline(tmp_path, game) == [(0, 60, "scripted")]


def test_a_game_that_is_recorded_twice_counts_once(game, tmp_path):
    for ticks in (30, 60, 60):
        scripted(game, tmp_path, max_ticks=ticks)
    found = collect(tmp_path, game)
    assert (len(found.demonstrations), found.repeated_ticks) == (1, 90)
    assert outline(tmp_path, game) == [(0, 60, "scripted")]


@settings(max_examples=30)
@given(games=st.lists(st.lists(st.tuples(st.sampled_from("LR"), st.booleans()), max_size=6), max_size=5))
def test_separate_recordings_of_one_seed_show_each_transition_once(game, tmp_path_factory, games):
    folder, expected = tmp_path_factory.mktemp("play"), {}
    for moves in games:
        table = Table(game, folder)
        for tick, (letter, by_human) in enumerate(moves):
            table.play(letter, "human" if by_human else "dqn")
            if by_human:
                branch = table.timeline.branch
                expected[branch.actions.tobytes()] = (tick, branch.state_at(tick).data, LETTERS[letter])
        table.recorder.close()
    assert sorted(each[1:] for each in transitions(collect(folder, game).stretches)) == sorted(expected.values())
    assert counted_moves([entry.demonstration for entry in Library(folder).entries()]).total() == len(expected)


@pytest.mark.parametrize(("is_freed", "files"), [(True, 1), (False, 2)])
def test_no_move_is_lost_while_another_program_has_the_file_open(game, tmp_path, monkeypatch, is_freed, files):
    table = Table(game, tmp_path)
    table.play("LR")
    table.recorder.flush()
    held = held_open(monkeypatch, table.recorder.path.name)
    table.play("RL")
    table.recorder.flush()
    if is_freed:
        held.clear()
    table.play("..")
    table.recorder.close()
    assert (outline(tmp_path, game), len(list(tmp_path.iterdir()))) == ([(0, 6, "human")], files)


def test_deleting_a_file_that_is_open_elsewhere_says_which_to_close(game, tmp_path, monkeypatch):
    path = scripted(game, tmp_path)
    held_open(monkeypatch, path.name)
    with pytest.raises(RollscopeError, match=f"{path.name}: it is open in another program"):
        Library(tmp_path).delete(path)
    assert path.exists()


def test_excluding_deleting_and_undoing(game, tmp_path):
    first, second = scripted(game, tmp_path, max_ticks=10), scripted(game, tmp_path, 1, max_ticks=20)
    library = Library(tmp_path)
    library.include(first, False)
    assert [(entry.path, entry.included) for entry in library.entries()] == [(first, False), (second, True)]
    assert outline(tmp_path, game) == [(0, 20, "scripted")]
    binned = library.delete(first)
    assert [entry.path for entry in library.entries()] == [second]
    library.restore(binned)
    assert [entry.included for entry in library.entries()] == [False, True]
    library.include(first, True)
    assert len(outline(tmp_path, game)) == 2


def test_the_bin_keeps_files_for_thirty_days(game, tmp_path):
    library = Library(tmp_path)
    old, recent = library.delete(scripted(game, tmp_path)), library.delete(scripted(game, tmp_path))
    os.utime(old.parent, (0, 0))
    library.delete(scripted(game, tmp_path))
    assert (old.exists(), recent.exists()) == (False, True)


def test_play_goes_on_in_a_new_file_if_its_own_is_deleted(game, tmp_path):
    table = Table(game, tmp_path)
    table.play("LR")
    table.recorder.flush()
    Library(tmp_path).delete(table.recorder.path)
    table.play(".")
    table.recorder.flush()
    table.play("RL")
    table.recorder.close()
    assert sum(outline(tmp_path, game)[0][:2]) == 5


def test_a_folder_that_cannot_be_written_is_explained(game, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RollscopeError, match="cannot be saved"):
        Table(game, tmp_path / "file" / "below").play("L")


def test_a_program_cannot_be_recorded_as_a_person(game, tmp_path):
    with pytest.raises(RollscopeError, match="a label of its own"):
        record_game(game, 0, make_controller("scripted", game).decide, "human", tmp_path)


def test_the_command_records_scripted_games(game, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("rollscope.app.warmup.missing", list)
    assert main(["record", game.name, "--games", "2", "--seed", "5", "--max-ticks", "40", "--out", str(tmp_path)]) == 0
    found = collect(tmp_path, game).demonstrations
    seeds = make_seeds(2, "demonstrations", 5)
    assert [(each.seed, each.players) for each in found] == [(seed, {"scripted": 40}) for seed in seeds]
    assert "recorded before" not in capsys.readouterr().out
    assert main(["record", game.name, "--seed", "5", "--max-ticks", "50", "--out", str(tmp_path)]) == 0
    assert "40 of its ticks were recorded before" in capsys.readouterr().out


def test_the_command_says_what_became_of_a_game_that_was_interrupted(game, tmp_path, monkeypatch, capsys):
    def decide(controller, state):
        if state.tick == 7:
            raise KeyboardInterrupt
        return Decision(Action.NIL)

    monkeypatch.setattr("rollscope.app.warmup.missing", list)
    monkeypatch.setattr(type(make_controller("scripted", game)), "decide", decide)
    assert main(["record", game.name, "--out", str(tmp_path)]) == 130
    assert f"saved in {tmp_path}" in capsys.readouterr().out
    assert [each.players for each in collect(tmp_path, game).demonstrations] == [{"scripted": 7}]


@pytest.mark.parametrize("version", [1, 2])
def test_each_format_opens(game, version):
    assert outline(SAMPLE.with_stem(f"version-{version}"), game) == [(0, 120, "scripted")]


def test_a_vgdl_game_is_rebuilt_from_the_file_and_fits_its_other_levels(tmp_path):
    timeline, keeper = Recording(load_game("zelda", level=1), 2), Recorder(tmp_path)
    for tick, action in enumerate(["UP", "DOWN", "USE", "LEFT", "RIGHT", "NIL"]):
        timeline.play(tick, action, "planner")
        keeper.note(timeline)
    keeper.close()
    ((_, state, actions),) = collect(tmp_path, load_game("zelda", level=0)).required().stretches
    for action in actions:
        state.step(action)
    assert (state.game.level, state.sprites()) == ("1", timeline.branch.state_at(6).sprites())
