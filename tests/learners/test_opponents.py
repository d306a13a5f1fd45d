"""Training and demonstrations on one side of a two-player game, against a fixed opponent."""

import pickle

import gymnasium
import numpy as np
import pytest

from rollscope.app.cli import main
from rollscope.controllers import make_controller
from rollscope.controllers.opponents import make_opponent
from rollscope.engine import Decision, RollscopeError, load_game
from rollscope.engine.frames import REST, Camera, GameBatch, View
from rollscope.engine.opponents import recorded_opponent
from rollscope.engine.recording import Recording
from rollscope.learners.demonstrations import Recorder, collect, record_game
from rollscope.learners.demonstrations.episodes import episode_source
from rollscope.learners.dqn import Trainer, preset_settings
from rollscope.learners.dqn.checkpoint import read_run
from support.dqn import TINY
from support.duels import duel, duel_file, moves, played

LEVEL = "wwwwwwww\nwAccccBw\nwwwwwwww"
GREEDY = recorded_opponent(["RIGHT"] * 9)  # as player 0, it takes the coins from the left


def test_a_batch_and_an_environment_play_against_the_opponent_as_pairs_of_moves_do():
    game = duel(LEVEL)
    side, expected = game.side(1).against(GREEDY), played(game, "RL RL RL RL").side(1)
    camera, left = Camera(side, View(8, 3)), game.codes["LEFT"]
    batch = GameBatch(camera, 2, repeat=2, reward_limit=1.5)
    batch.begin(0, side, 0)
    batch.begin(1, side, 0, np.array([left, left], np.uint8))
    batch.step(np.array([left, REST], np.uint8))
    assert batch.results["reward"].tolist() == [3, 0]
    (trace,) = batch.trace(0, np.array([left], np.uint8))
    assert trace.states == [batch.state(1).data] == [expected.data]
    assert (batch.frames == camera.draw(expected)).all()

    env = gymnasium.make("rollscope/vgdl-v0", game=side, repeat=4, observation="symbolic").unwrapped
    env.reset(options={"game_seed": 0})
    assert env.step(env.actions.index("LEFT"))[1] == expected.score == 4
    assert env.state.data == expected.data


def test_a_side_keeps_its_opponent_through_pickling_and_on_a_new_level():
    side = duel(LEVEL).side(1).against(GREEDY)
    for game in (pickle.loads(pickle.dumps(side)), side.with_level(LEVEL)):
        state = game.start()
        for _ in range(4):
            state.step("NIL")
        assert state.scores == (4, 0)
    with pytest.raises(RollscopeError, match="cannot be replayed"):
        Recording(side, 0)
    with pytest.raises(RollscopeError, match="Only one side"):
        duel(LEVEL).against(GREEDY)


def test_a_demonstration_keeps_the_opponents_moves(tmp_path):
    game = duel(LEVEL)
    side = game.side(1)

    def go_left(state):
        return Decision("LEFT")

    for opponent in (GREEDY, GREEDY, recorded_opponent([])):
        made = record_game(side.against(opponent), 0, go_left, "scripted", tmp_path)
    assert made.recording().branch.results == ((0, "loss"), (8, "win"))
    found = collect(tmp_path, side)
    assert (len(found.stretches), found.repeated_ticks) == (2, 6)
    assert sorted(each.rewards.sum() for each in episode_source(found, "symbolic")) == [4, 8]
    trainer = Trainer(side, preset_settings(side, **TINY | {"repeat": 1, "reward_limit": 9}))
    for stretch in found.stretches:
        trainer.demonstrate(*stretch)
    list(trainer.run(steps=4))
    assert trainer._training.demonstrations.memory.steps["reward"].sum() == 4 + 8 - 2  # their first move is one
    assert "player 1's side" in collect(tmp_path, game.side(0)).foreign[0]


def test_each_demonstrator_in_a_game_of_two_gets_a_file_and_teaches_live(tmp_path):
    game, heard = duel(LEVEL), []
    recording, recorder = Recording(game, 3), Recorder(tmp_path, lambda *stretch: heard.append(stretch))
    for tick, move in enumerate(moves("RL RL .R")):
        recording.play(tick, move, ("human", "human" if tick else "mcts"))
        recorder.note(recording)
    recorder.close()
    assert recorder.shown_ticks == len(heard) == 5
    for _, state, (action,) in heard:
        state.step(action)
        assert state.data == recording.branch.state_at(state.tick).side(state.game.player).data
    (first,), (second,) = (collect(tmp_path, game.side(player)).stretches for player in (0, 1))
    assert (first.actions, second.actions) == (["RIGHT", "RIGHT", "NIL"], ["LEFT", "RIGHT"])


def test_a_run_trains_and_is_evaluated_against_its_opponent_and_keeps_it(tmp_path):
    game = duel("wwwwwwwww\nwAc    Bw\nwwwwwwwww", endings="SpriteCounter stype=coin limit=0 win=True,False")
    side, settings = game.side(1), preset_settings(game.side(1), **TINY | {"repeat": 1})
    with Trainer(side, settings, 0, tmp_path, opponent=make_opponent("rhea", side, iterations=80)) as trainer:
        list(trainer.run(steps=60))
        assert trainer.evaluations[0].ticks == 1  # the search takes the coin at once, which random play seldom does
        assert trainer.play_best(range(9)).ticks.tolist() == [1] * 9
    assert read_run(tmp_path).opponent_settings["iterations"] == 80
    for other in (None, make_opponent("rhea", side, horizon=2)):
        with pytest.raises(RollscopeError, match="this run is against rhea"):
            Trainer.resume(tmp_path, opponent=other)
    weights = str(tmp_path / "weights.safetensors")
    assert make_controller("dqn", game, player=1, weights=weights).decide(game.start()).action in side.actions
    with pytest.raises(RollscopeError, match="made for player 1"):
        make_controller("dqn", game, player=0, weights=weights)


def test_the_commands_record_train_and_resume_a_side(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("rollscope.app.commands.record.compile_with_progress", lambda: None)
    path, side = duel_file(tmp_path), ["--player", "1", "--opponent", "mcts:iterations=5"]
    assert main(["record", path, *side, "--controller", "mcts:iterations=9", "--out", str(tmp_path / "demos")]) == 0
    train = ["train", "dqn", path, "--out", str(tmp_path / "run")]
    first = ["--demos", str(tmp_path / "demos"), "--set", *(f"{name}={value}" for name, value in TINY.items())]
    assert main([*train, *side, "--steps", "60", *first]) == 0
    assert main([*train, "--resume", "--steps", "80"]) == 0
    assert "--second-controller dqn" in capsys.readouterr().out
    run = read_run(tmp_path / "run")
    assert (run.source, run.opponent, run.history[-1].steps) == (load_game(path).side(1).source, "mcts", 80)
    assert run.demonstration_steps > 0
    assert main([*train, "--resume", "--steps", "90", "--player", "0"]) != 0
    assert "is of player 1" in capsys.readouterr().err
