import json
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import numpy as safetensors

from rollscope.engine import RollscopeError, load_game
from rollscope.engine.recording import Recording, load_recording, manifest, save_recording, storage
from rollscope.engine.recording.packing import pack, unpack
from support.recordings import CORRIDOR, assert_same_decision, branched_corridor, corridor, full_decision, rewrite

SAMPLE = Path(__file__).parent / "sample-v1.rollscope"


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "game.rollscope"
    save_recording(branched_corridor().snapshot(), path)
    return path


def assert_is_the_corridor(recording):
    original = branched_corridor()
    assert (recording.seed, recording.branch.number) == (5, 2)
    for found, expected in zip(recording.branches, original.branches, strict=True):
        assert (found.parent, found.fork_tick, found.marks) == (expected.parent, expected.fork_tick, expected.marks)
        for tick in range(expected.ticks):
            assert found.state_at(tick + 1).data == expected.state_at(tick + 1).data
            assert found.controller_at(tick) == Path(expected.controller_at(tick)).name
            assert_same_decision(found.decision_at(tick), expected.decision_at(tick))
    assert recording.branch.weight_history("mcts-q", "near").ticks.tolist() == [0, 2]


def test_branches_and_decisions_come_back_without_the_users_folders(saved):
    assert_is_the_corridor(load_recording(saved))
    assert b"someone" not in zipfile.ZipFile(saved).read("recording.json")


def test_the_first_format_still_opens():
    assert_is_the_corridor(load_recording(SAMPLE))


def test_a_recording_outlives_its_game_file(tmp_path):
    (tmp_path / "mine.txt").write_text("\n".join(line[4:] for line in CORRIDOR.splitlines()))
    (tmp_path / "mine_lvl0.txt").write_text("Acg")
    recording = Recording.of_actions(load_game(tmp_path / "mine.txt"), 0, [3, 3], "human")
    save_recording(recording.snapshot(), tmp_path / "r.rollscope")
    (tmp_path / "mine.txt").write_text("broken")
    (tmp_path / "mine_lvl0.txt").unlink()
    branch = load_recording(tmp_path / "r.rollscope").branch
    assert (branch.game.name, branch.status, branch.score) == ("mine", "win", 2)


@pytest.mark.parametrize(("name", "moves"), [("rapid-roll-hard", 12), ("aliens", 70), ("aliens", 0)])
def test_games_with_randomness_replay_exactly(tmp_path, name, moves):
    recording = Recording.of_actions(load_game(name), -(2**40), [4] * moves, "human")
    save_recording(recording.snapshot(), tmp_path / "r")
    assert load_recording(tmp_path / "r").branch.state_at(moves).data == recording.branch.state_at(moves).data


def test_any_cut_or_changed_byte_is_reported_or_harmless(saved):
    whole = saved.read_bytes()
    for size in range(0, len(whole), 37):
        saved.write_bytes(whole[:size])
        with pytest.raises(RollscopeError, match="cut short"):
            load_recording(saved)
    for at in [*range(60), *range(60, len(whole), 41), *range(len(whole) - 170, len(whole))]:
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x9D]) + whole[at + 1 :])
        try:
            recording = load_recording(saved)
        except RollscopeError as error:
            assert str(error).startswith(str(saved))
        else:
            assert recording.branches[0].packed_decisions(0) == branched_corridor().branches[0].packed_decisions(0)


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda root: root.update(version=99), "newer version"),
        (lambda root: root.pop("system_maths"), "missing.*system_maths"),
        (lambda root: root.update(format="other"), "not a Rollscope recording"),
        (lambda root: root.update(branches=[]), "current branch does not exist"),
        (
            lambda root: root["branches"][0].update(score=99),
            "should be a win with 99 points after 3 ticks, but .* 2 points",
        ),
        (lambda root: root["branches"][1].update(actions="RRLLLLLLL"), "Branch 1 should be a loss"),
        (lambda root: root["branches"][1].update(actions=".LLLLLLLL"), "by another course"),
        (lambda root: root["branches"][1].update(actions="aLLLLLLLL"), "not an action of tiny"),
        (lambda root: root["branches"][1].update(actions="?LLLLLLLL"), r"damaged.*branches\[1\].actions"),
        (lambda root: root["branches"][1].update(parent=None), "starts from one that does not exist"),
        (lambda root: root["branches"][1].update(parent=1), "starts from one that does not exist"),
        (lambda root: root["branches"][1].update(fork_tick=4), "tick that does not exist"),
        (lambda root: root["branches"][1].update(controllers=[["a", 10**15]]), "who chose"),
        (lambda root: root["game"].update(rules="BasicGame\n  Nonsense"), "game in this recording cannot be played"),
        (lambda root: root["game"].update(kind="rapid-roll", name="rapid-roll-easy", rules="0"), "rules version 0"),
    ],
)
def test_an_edited_file_is_refused_with_its_cause(saved, edit, problem):
    rewrite(saved, edit)
    with pytest.raises(RollscopeError, match=problem):
        load_recording(saved)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "UP", "\ud800", "../x\x1b"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("a"), inner),
    max_leaves=4,
)


@settings(max_examples=120)
@given(st.data(), JSON)
def test_any_value_in_any_field_opens_or_is_refused(tmp_path_factory, data, value):
    def edit(root):
        entry = data.draw(st.sampled_from([root, root["game"], *root["branches"]]))
        entry[data.draw(st.sampled_from(sorted(entry)))] = value

    path = tmp_path_factory.getbasetemp() / "edited.rollscope"
    path.write_bytes(SAMPLE.read_bytes())
    rewrite(path, edit)
    try:
        game = load_recording(path).game
    except RollscopeError as error:
        assert str(error).startswith(str(path))
    else:
        assert (game.name + game.level).isprintable() and "/" not in game.name


@settings(max_examples=150)
@given(st.data(), JSON)
def test_any_part_of_a_decision_unpacks_or_raises_value_error(data, value):
    game = load_game("rapid-roll-easy")
    arrays = safetensors.load(zlib.decompress(pack(full_decision(game, "NIL", 1))))
    words = json.loads(arrays["words"].tobytes())
    name = data.draw(st.sampled_from(sorted(arrays) + ["words"] * len(arrays)))
    if name == "words":
        words[data.draw(st.sampled_from(sorted(words)))] = value
        arrays[name] = np.frombuffer(json.dumps(words).encode(), np.uint8)
    else:
        shape, dtype = data.draw(st.sampled_from([(), (0,), (3,), (3, 2)])), data.draw(st.sampled_from("?Bqd"))
        arrays[name] = np.full(shape, 9).astype(dtype)
    try:
        decision = unpack(zlib.compress(safetensors.save(arrays)), "NIL", game)
    except ValueError:
        return
    assert_same_decision(unpack(pack(decision), "NIL", game), decision)


@pytest.mark.parametrize(
    ("decisions", "problem"),
    [
        (lambda data: data[:-1], "fewer decisions"),
        (lambda data: data + bytes(4), "more decisions"),
        (lambda data: data[:4] + bytes(20) + data[24:], "decision of tick 0"),
        (lambda _: len(bomb := zlib.compress(bytes(17_000_000), 1)).to_bytes(4, "little") + bomb, "larger than"),
    ],
)
def test_bad_decisions_are_refused(saved, decisions, problem):
    rewrite(saved, decisions=decisions)
    with pytest.raises(RollscopeError, match=problem):
        load_recording(saved)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (storage, "MAX_FILE_BYTES"),
        (storage, "MAX_MANIFEST_BYTES"),
        (storage, "MAX_WEIGHTS"),
        (manifest, "MAX_BRANCHES"),
        (manifest, "MAX_TICKS"),
    ],
)
def test_what_is_too_large_is_neither_opened_nor_saved(saved, monkeypatch, module, limit):
    before = saved.read_bytes()
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(RollscopeError, match="limit"):
        load_recording(saved)
    with pytest.raises(RollscopeError, match=r"not saved.*limit"):
        save_recording(branched_corridor().snapshot(), saved)
    assert saved.read_bytes() == before


def test_missing_and_foreign_files(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    for name, problem in [("none", "no such file"), ("", "not a file"), ("notes.txt", "not a Rollscope recording")]:
        with pytest.raises(RollscopeError, match=problem):
            load_recording(tmp_path / name)
    with pytest.raises(RollscopeError, match="was not saved"):
        save_recording(Recording(corridor(), 0).snapshot(), tmp_path / "none" / "r.rollscope")
