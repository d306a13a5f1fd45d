import itertools
import sys

import gymnasium
import numpy as np
import pytest

from rollscope.app.cli import main
from rollscope.engine import Decision, load_game
from rollscope.engine.frames import View
from rollscope.engine.recording import Recording
from rollscope.learners.demonstrations import Library, Recorder, record_game
from support.games import tiny_game

FOLLOWING = ["--view", "9x7", "--follow"]


def record(folder, game, seed, moves, ticks=None, player="mine"):
    actions = itertools.cycle(moves.split())
    return record_game(game, seed, lambda state: Decision(next(actions)), player, folder, ticks)


@pytest.fixture
def demos(tmp_path):
    """A loss on level 0, and a game on level 2 that is cut short."""
    assert record(tmp_path / "demos", load_game("frogs"), 5, "UP").status == "loss"
    record(tmp_path / "demos", load_game("frogs", 2), 6, "LEFT NIL USE RIGHT", ticks=7, player="other")
    return tmp_path / "demos"


def export(*words):
    return main(["export", *map(str, words)])


def replayed(env, options, actions):
    first, steps = env.reset(options=options)[0], [env.step(action) for action in actions]
    return [first, *(step[0] for step in steps)], [step[1] for step in steps], [step[2] for step in steps]


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ([], {}),
        (["--observation", "symbolic", "--full-action-space"], {"observation": "symbolic", "full_action_space": True}),
        (["--observation", "text", *FOLLOWING], {"observation": "text", "view": View(9, 7, follow=True)}),
    ],
)
def test_an_npz_holds_what_the_environment_gives(demos, tmp_path, words, options):
    assert export(demos, "--to", tmp_path / "out.npz", *words) == 0
    data, env = dict(np.load(tmp_path / "out.npz")), gymnasium.make("rollscope/frogs-v0", level=[0, 2], **options)
    ends = data["episode_lengths"].cumsum()
    assert data["episode_players"].tolist() == ["mine", "other"]
    assert (data["terminations"].nonzero()[0].tolist(), data["truncations"].nonzero()[0].tolist()) == (
        [ends[0] - 1],
        [ends[1] - 1],
    )
    use = "USE" if options.get("full_action_space") else "NIL"
    assert data["action_names"][data["actions"][ends[0] :]].tolist() == [
        "LEFT",
        "NIL",
        use,
        "RIGHT",
        "LEFT",
        "NIL",
        use,
    ]
    for index, steps in enumerate(np.split(np.arange(len(data["observations"])), ends[:-1])):
        start = {"level": data["episode_levels"][index], "game_seed": data["episode_game_seeds"][index]}
        observations, rewards, terminations = replayed(env, start, data["actions"][steps])
        np.testing.assert_array_equal(observations, [*data["observations"][steps], data["final_observations"][index]])
        assert (rewards, terminations) == (data["rewards"][steps].tolist(), data["terminations"][steps].tolist())


@pytest.mark.parametrize("words", [[], ["--observation", "text", *FOLLOWING]])
def test_minari_loads_the_data_set_and_makes_its_environment(demos, tmp_path, monkeypatch, capsys, words):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    assert export(demos, "--minari", "frogs/mine-v0", *words) == 0
    assert export(demos, "--minari", "frogs/mine-v0") == export(demos, "--minari", "../mine") == 1
    assert "already exists" in capsys.readouterr().err
    dataset = minari.load_dataset("frogs/mine-v0")
    env, facts = dataset.recover_environment(), list(dataset.storage.get_episode_metadata([0, 1]))
    assert (dataset.total_episodes, dataset.observation_space) == (2, env.observation_space)
    assert [each["player"] for each in facts] == ["mine", "other"]
    assert [(each.terminations[-1], each.truncations[-1]) for each in dataset] == [(True, False), (False, True)]
    for episode, each in zip(dataset, facts, strict=True):
        observations, rewards, _ = replayed(env, each["options"], episode.actions)
        np.testing.assert_array_equal(episode.observations, observations)
        assert episode.rewards.tolist() == rewards


def test_only_shown_play_is_written_and_a_hand_back_truncates(tmp_path):
    recording, recorder = Recording(load_game("sokoban"), 1), Recorder(tmp_path)
    for tick, player in enumerate(["random"] * 3 + ["human"] * 2 + ["random", "human"]):
        recording.play(tick, "LEFT", player)
        recorder.note(recording)
    recorder.close()
    assert export(tmp_path, recorder.path, "--to", tmp_path / "out.npz") == 0
    data = dict(np.load(tmp_path / "out.npz"))
    assert (data["episode_first_ticks"].tolist(), data["truncations"].tolist()) == ([3, 6], [False, True, True])


def test_a_game_is_chosen_by_name_and_excluded_files_are_left_out(demos, tmp_path, capsys):
    record(demos, load_game("zelda"), 1, "UP", ticks=3)
    assert export(demos, "--to", tmp_path / "out.npz") == 1
    assert "--game: frogs, zelda" in capsys.readouterr().err
    Library(demos).include(Library(demos).entries()[0].path, False)
    assert export(demos, "--to", tmp_path / "out.npz", "--game", "frogs") == 0
    assert dict(np.load(tmp_path / "out.npz"))["episode_players"].tolist() == ["other"]


def test_an_action_that_the_avatar_gains_needs_the_full_action_space(tmp_path, monkeypatch, capsys):
    rules = """
        BasicGame
            SpriteSet
                wings > Immovable
                avatar >
                    walker > HorizontalAvatar
                    flier > MovingAvatar
            LevelMapping
                A > walker
                f > wings
            InteractionSet
                walker wings > transformTo stype=flier
            TerminationSet
                Timeout limit=5 win=True
    """
    record(tmp_path, tiny_game(rules, "Af\nww"), 0, "RIGHT DOWN")
    assert export(tmp_path, "--to", tmp_path / "out.npz") == 1
    assert "--full-action-space" in capsys.readouterr().err
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    assert export(tmp_path, "--minari", "wings-v0", "--full-action-space") == 0
    assert minari.load_dataset("wings-v0")[0].actions[:2].tolist() == [4, 2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["demos", "--to", "out.txt"], "must end in .npz"),
        (["demos", "--to", "nowhere/out.npz"], "was not saved"),
        (["demos", "absent", "--to", "out.npz"], "absent: there is no such file or folder"),
        ([".", "--to", "out.npz"], "no included demonstration"),
        (["demos", "broken.txt", "--to", "out.npz"], "broken.txt"),
        (["demos", "--to", "out.npz", "--game", "frog"], "Did you mean 'frogs'"),
        (["demos", "--to", "out.npz", "--view", "15"], "such as 15x15"),
        (["demos", "--to", "out.npz", "--follow"], "needs the view's size"),
        (["demos", "--minari", "mine-v0"], 'pip install "minari[hdf5]"'),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(demos, tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "h5py", None)
    (tmp_path / "broken.txt").write_text("not a demonstration\n")
    assert export(*words) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("*.npz"))
