"""Games with trigonometry replay on every system, and so do files that were played with this one's C library."""

import json
import math
import pickle
import zlib
from pathlib import Path

import pytest

from rollscope.engine import RollscopeError, load_game
from rollscope.engine.recording import Recording, load_recording, save_recording
from rollscope.engine.recording.system_maths import with_system_maths
from rollscope.learners.demonstrations import read_demonstration
from rollscope.learners.demonstrations.demonstration import Passage
from rollscope.learners.demonstrations.storage import Writer
from support.games import tiny_game
from support.recordings import rewrite
from support.trigonometry import our_sin_cos

SHOT = """
    BasicGame square_size=10
        SpriteSet
            avatar > SpaceshipAvatar stype=shot rotation={angle!r}
            shot > Missile physicstype=CONT speed={speed}
        LevelMapping
            A > avatar
        InteractionSet
            avatar wall > stepBack
        TerminationSet
            Timeout limit=100
"""
MOVES = ("USE", "NIL", "NIL")


@pytest.fixture(scope="module")
def portable():
    """A game in which the last bit of a cosine moves a shot by a pixel."""
    for speed in range(100, 1000):
        for across in range(1, speed):
            angle = math.acos(across / speed)
            if int(math.cos(angle) * speed) != int(our_sin_cos(angle)[1] * speed):
                return tiny_game(SHOT.format(angle=angle, speed=speed), "A")
    pytest.skip("this system's cosine is the same as ours")


@pytest.fixture(scope="module")
def native(portable):
    game = with_system_maths(portable)
    assert ending(played(game)) != ending(played(portable))
    return game


def played(game, moves=MOVES):
    recording = Recording(game, 0)
    for tick, move in enumerate(moves):
        recording.play(tick, move, "human")
    return recording


def ending(recording):
    return recording.branch.state_at(recording.branch.ticks).sprites()


def as_version_1(root):
    del root["system_maths"]
    root["version"] = 1


def saved_as_version_1(recording, path):
    save_recording(recording.snapshot(), path)
    rewrite(path, as_version_1)
    return path


@pytest.mark.parametrize("version", [1, 2])
def test_the_samples_replay_to_the_last_bit(version):
    recording = load_recording(Path(__file__).with_name(f"orbit-v{version}.rollscope"))
    avatar = recording.branch.state_at(1200).avatar
    assert not recording.game.system_maths
    assert (avatar.x, avatar.y, *avatar.orientation, avatar.speed) == (
        50,
        0,
        -0.39511844515800476,
        -0.9186301827430725,
        2.454469919204712,
    )


def test_an_old_recording_keeps_the_systems_functions_when_played_on_and_saved(native, tmp_path):
    recording = load_recording(saved_as_version_1(played(native), tmp_path / "old"))
    assert ending(recording) == ending(played(native))
    for tick, move in enumerate(MOVES, len(MOVES)):
        recording.play(tick, move, "human")
    save_recording(recording.snapshot(), tmp_path / "new")
    assert ending(load_recording(tmp_path / "new")) == ending(played(native, MOVES * 2))
    assert ending(played(pickle.loads(pickle.dumps(recording.game)))) == ending(played(native))


def test_an_old_recording_becomes_portable_if_it_can(portable, native, tmp_path):
    from_elsewhere, indifferent = played(portable), played(native, ["NIL"])
    for recording in (from_elsewhere, indifferent):
        opened = load_recording(saved_as_version_1(recording, tmp_path / "old"))
        assert (ending(opened), opened.game.system_maths) == (ending(recording), False)


def test_a_refusal_names_the_system_only_if_that_can_be_the_cause(portable, tmp_path):
    save_recording(played(portable).snapshot(), path := tmp_path / "game")
    rewrite(path, lambda root: root["branches"][0].update(check="0"))
    with pytest.raises(RollscopeError, match=r"plays this game differently\.$"):
        load_recording(path)
    rewrite(path, as_version_1)
    with pytest.raises(RollscopeError, match="open it on that kind of system"):
        load_recording(path)


@pytest.mark.parametrize(("version", "played_natively"), [(1, True), (2, True), (2, False)])
def test_a_demonstration_shows_the_game_as_it_was_played(portable, native, tmp_path, version, played_natively):
    """Its score and status, which are all that it checks, are the same either way."""
    game = native if played_natively else portable
    path = Writer(tmp_path, game, 0, [Passage("human", True, "S..", 0, "running")]).path
    if version == 1:
        records, crc = [json.loads(line) for line in path.read_text().splitlines()], 0
        as_version_1(records[0])
        for record in records:
            del record["crc"]
            record["crc"] = crc = zlib.crc32(json.dumps(record, sort_keys=True).encode(), crc)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    demonstration = read_demonstration(path)
    assert ending(demonstration.recording()) == ending(played(game))
    for like in (portable, native):
        ((_, state, actions),) = demonstration.stretches(like)
        for action in actions:
            state.step(action)
        assert state.sprites() == ending(played(game))


def test_a_game_knows_whether_it_uses_trigonometry():
    ship = SHOT.format(angle=0, speed=1)
    walker = ship.replace("SpaceshipAvatar", "ShootAvatar")
    rules = [ship, walker, walker.replace("avatar wall > stepBack", "shot avatar > bounceDirection")]
    games = [*(tiny_game(text, "A") for text in rules), load_game("rapid-roll-easy")]
    assert [game.uses_trigonometry for game in games] == [True, False, True, False]
