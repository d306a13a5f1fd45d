"""Games played by the reference, compared in every tick: sprites, score, status, the generator and the avatar."""

import gzip
import json
from collections import Counter

import pytest

from rollscope.engine import load_game
from support.games import GVGAI, needs_gvgai

TRACED = sorted(path.name for path in GVGAI.glob("traces/*") if path.name != "invest")
TRACED_FOR_TWO = sorted(path.name for path in GVGAI.glob("traces-2player/*"))


def describe_avatar(state):
    game, avatar = state.game, state.avatar
    described = {"type": avatar.type, "alive": avatar.alive, "x": avatar.x, "y": avatar.y, "health": avatar.health}
    exact = game.inspect_player(state)
    return described | {
        "orientation": list(exact["orientation"]),
        "speed": exact["speed"],
        "resources": state.resources,
    }


def follow(trace):
    with gzip.open(trace, "rt") as lines:
        header, *rows = map(json.loads, lines)
    game = load_game(GVGAI / "games" / header["folder"] / f"{header['game']}.txt", header["level"])
    ignored_rows = len(game.source.layout.splitlines()) - len(game.source.layout.rstrip("\n").splitlines())
    assert (game.block, game.width) == (header["block_size"], header["width"])
    assert game.height + ignored_rows == header["height"]
    players = range(game.players)

    def for_each(value):
        return value if "players" in header else [value]

    for player, actions in zip(players, for_each(header["actions"]), strict=True):
        offered = list(game.side(player).actions)
        assert (offered if game.players == 1 else offered[: len(actions)]) == actions
    assert [kind.name for kind in game.types] == header["types"]
    numbers = {name: number for number, name in enumerate(header["types"])}
    state = game.start(header["seed"])
    expected = Counter()
    for row in rows:
        where = f"{trace.name}, tick {row['tick']}"
        if row["action"] is not None:
            state.step(row["action"])
        expected.subtract((numbers[name], x, y) for name, x, y in row["removed"])
        expected.update((numbers[name], x, y) for name, x, y in row["added"])
        assert game.random_state(state) == row["rng"], where
        assert [describe_avatar(state.side(player)) for player in players] == for_each(row["avatar"]), where
        assert sorted(state.look()[["type", "x", "y"]].tolist()) == sorted(expected.elements()), where
        assert (list(state.scores), list(state.outcomes)) == (for_each(row["score"]), for_each(row["status"])), where
        assert (state.tick, list(getattr(state, "counters", []))) == (row["tick"] + 1, row.get("counters", [])), where


@needs_gvgai
@pytest.mark.parametrize("name", TRACED)
def test_game_plays_as_in_the_reference(name):
    for trace in sorted(GVGAI.glob(f"traces/{name}/*.jsonl.gz")):
        follow(trace)


@needs_gvgai
@pytest.mark.parametrize("name", TRACED_FOR_TWO)
def test_two_player_game_plays_as_in_the_reference(name):
    for trace in sorted(GVGAI.glob(f"traces-2player/{name}/*.jsonl.gz")):
        follow(trace)
