"""Recordings for tests."""

import dataclasses
import json
import zipfile

import numpy as np

from rollscope.engine import Action, Decision
from rollscope.engine.decision import ActionValues, Table, Trails, Tree
from rollscope.engine.recording import Recording

from .games import tiny_game

CORRIDOR = """
    BasicGame
        SpriteSet
            coin > Immovable color=YELLOW
            trap > Immovable color=RED
            goal > Immovable color=GREEN
            avatar > MovingAvatar
        LevelMapping
            c > coin
            t > trap
            g > goal
            A > avatar
        InteractionSet
            coin avatar > killSprite scoreChange=2
            avatar trap > killSprite
            trap avatar > killSprite scoreChange=-1
            goal avatar > killSprite
        TerminationSet
            SpriteCounter stype=goal win=True
            Timeout limit=9 win=False
"""


def corridor(level="t Ac g"):
    """The avatar's death does not end this game."""
    return tiny_game(CORRIDOR, level)


def full_decision(game, action, number=0, features=("near", "far é")):
    """A decision with every part, whose numbers depend on `number`."""
    rng = np.random.default_rng(number)
    actions = game.actions
    return Decision(
        Action(action),
        iterations=number,
        simulated_ticks=10 * number,
        depth=3,
        elapsed_ms=0.1 + number,
        values=ActionValues(actions, np.r_[np.nan, rng.random(len(actions) - 1)], np.arange(len(actions)), actions[:1]),
        tree=Tree(np.array([-1, 0, 1]), np.array([255, 2, 3], np.uint8), np.array([9, 5, 2]), rng.random(3)),
        weights=Table(features, actions, np.full((len(features), len(actions)), number / 3)),
        knowledge=Table(("wall",), ("met", "gain"), np.asfortranarray(rng.random((1, 2)))),
        line=actions[:2],
        path=rng.random((2, 3)).T,
        target=(0, 5),
        trails=Trails(*rng.integers(2, size=(2, game.height, game.width))),
        view=rng.integers(256, size=(4, 5), dtype=np.uint8),
        saliency=rng.random((2, 2), np.float32),
        notes={"Mode": "<b>=1</b>"},
    )


def branched_corridor():
    """A win, a death that branches from it, and an unfinished branch of that, which is the current one."""
    recording = Recording(corridor(), 5)
    for tick in range(3):
        recording.play(tick, full_decision(recording.game, "RIGHT", tick), "mcts-q" if tick < 2 else "human")
    for tick in range(1, 10):
        recording.play(tick, "LEFT", "/home/someone/mine.py")
    recording.play(2, full_decision(recording.game, "NIL", 7), "mcts-q")
    return recording


def rewrite(path, edit=lambda root: None, decisions=lambda data: data, images=None):
    with zipfile.ZipFile(path) as archive:
        root, data = json.loads(archive.read("recording.json")), archive.read("decisions.bin")
    edit(root)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("recording.json", json.dumps(root))
        archive.writestr("decisions.bin", decisions(data))
        if images is not None:
            archive.writestr("images.safetensors", images)


def assert_same_decision(found, expected):
    assert _plain(found) == _plain(expected)


def _plain(decision):
    return json.dumps(dataclasses.asdict(decision), default=lambda array: (str(array.dtype), array.tolist()))
