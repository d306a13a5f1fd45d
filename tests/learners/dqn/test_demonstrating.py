"""How play that acts in every tick enters the replay memory."""

import dataclasses
import itertools
import time

import pytest

from rollscope.engine import Action, RollscopeError, load_game, load_source
from rollscope.engine.frames import LOST, Camera
from rollscope.learners.dqn import Trainer, preset_settings
from rollscope.learners.dqn.demonstrations import DemonstrationMemory
from rollscope.learners.dqn.layout import Layout
from support.dqn import tiny_trainer, train

pytestmark = pytest.mark.bounds
KEYS = {"L": Action.LEFT, "R": Action.RIGHT, ".": Action.NIL, "U": Action.USE}


@pytest.fixture
def game():
    return load_game("rapid-roll-easy")


def store(game, **changes):
    settings = preset_settings(game, **{"repeat": 3, "demonstration_limit": 100} | changes)
    return DemonstrationMemory(Layout(game, settings), settings)


def keys(text):
    return [KEYS[key] for key in text]


def after(game, text):
    state = game.start(0)
    for action in keys(text):
        state.step(action)
    return state


def labels(demonstrations):
    """Its steps' actions, with | for the last frame of a stretch."""
    memory = demonstrations.memory
    return "".join("LR.|"[action] for action in memory.steps["action"][: len(memory)])


def test_a_step_takes_the_action_held_longest_and_the_real_frames_and_rewards(game):
    demonstrations, play = store(game), "LLL" + "LRR" + "R.L" + ".UR" + "L"
    demonstrations.add("a", game.start(0), keys(play))
    assert labels(demonstrations) == "LRR.|"
    camera = Camera(game, preset_settings(game).frame_view())
    for step in range(5):
        assert (demonstrations.memory.frames[step] == camera.draw(after(game, play[: 3 * step]))).all()
    rewards = [after(game, play[: tick + 1]).reward for tick in range(12)]
    assert demonstrations.memory.steps["reward"][:4] == pytest.approx([sum(rewards[t : t + 3]) for t in (0, 3, 6, 9)])


def test_tick_by_tick_equals_all_at_once(game):
    live, whole, play = store(game), store(game), "LL.RRR..L.RRL"
    whole.add("a", game.start(0), keys(play))
    for tick, key in enumerate(play):
        live.add("a", after(game, play[:tick]), keys(key))
        assert live.steps == (tick + 1) // 3
    assert (live.memory.frames == whole.memory.frames).all()
    assert (live.memory.steps == whole.memory.steps).all()


def test_a_change_of_player_ends_a_stretch_and_is_no_death(game):
    demonstrations = store(game)
    demonstrations.add("a", game.start(0), keys("LLLRRRR"))
    demonstrations.add("a", after(game, "LLLRRRR" + ".."), keys("LLL"))  # the agent played two ticks
    demonstrations.add("b", after(game, "LLLRRRR..LLL"), keys("RRR"))
    assert labels(demonstrations) == "LR|L|R|"
    assert demonstrations.memory.steps["age"][:7].tolist() == [0, 1, 2, 0, 1, 0, 1]
    assert not demonstrations.memory.steps["outcome"].any()


@pytest.mark.parametrize("repeat", [1, 2, 3, 7])
def test_a_death_is_kept_wherever_it_falls_in_a_step(game, repeat):
    demonstrations = store(game, repeat=repeat, demonstration_limit=500)
    demonstrations.add("a", game.start(0), keys("." * 400))
    assert demonstrations.steps == -(-after(game, "." * 400).tick // repeat)
    assert demonstrations.memory.steps["outcome"].nonzero()[0].tolist() == [demonstrations.steps - 1]
    assert demonstrations.memory.steps["outcome"].max() == LOST


def test_play_that_is_offered_again_enters_once(game):
    demonstrations = store(game)
    for play in ("LLLRRR", "LLL", "LLLRRR", "LLLRRR..."):
        demonstrations.add("a", game.start(0), keys(play))
    assert labels(demonstrations) == "LR.|"


def test_past_the_limit_nothing_is_overwritten_and_the_report_says_so(game):
    trainer = tiny_trainer(game, demonstration_limit=10, repeat=1)
    trainer.demonstrate("a", game.start(0), keys("LR" * 5))
    assert train(trainer, 100).notice is None
    trainer.demonstrate("b", game.start(1), keys("." * 20))
    report = train(trainer, 1000)  # by which the agent's own memory has wrapped twice
    assert labels(trainer._training.demonstrations) == "LR" * 5 + "|"
    assert "room for 10 steps" in report.notice


def test_live_play_enters_at_once_and_makes_up_its_share_of_each_batch(game):
    trainer = tiny_trainer(game, demonstration_share=0.25, full_share_steps=2)
    before = train(trainer, 200)
    assert (before.demonstrations_sampled, before.sample.batch_share, before.sample.memory_share) == (0, 0, 0)
    trainer.demonstrate("a", game.start(0), keys("LLRR"))
    report = train(trainer, 240)
    assert report.demonstrations_sampled == 2 * (report.sample.updates - before.sample.updates) > 0
    assert (report.demonstration_steps, report.sample.batch_share) == (2, 0.25)
    assert report.sample.memory_share == 2 / (2 + report.memory_steps)


@pytest.mark.parametrize(("method", "updates"), [("dqfd", 200), ("injection", 0)])
def test_only_dqfd_pretrains_and_it_then_imitates(game, method, updates):
    trainer = tiny_trainer(game, demonstration_method=method, pretraining_updates=200, full_share_steps=5)
    trainer.demonstrate("a", game.start(0), keys("...." + "LLLLLL"))
    assert train(trainer, 4).sample.updates == updates
    if updates:
        assert trainer.policy.values(trainer._training.demonstrations.memory.frames[:5, None]).argmax(1)[
            3:
        ].tolist() == [0, 0]


@pytest.mark.parametrize(("steps", "share", "pretraining"), [(10, 0.0025, 0), (50, 0.0625, 75), (120, 0.25, 300)])
def test_a_few_steps_get_a_part_of_the_share_and_of_the_pretraining(game, steps, share, pretraining):
    trainer = tiny_trainer(game, repeat=1, batch=20, pretraining_updates=300)
    trainer.demonstrate("a", game.start(0), keys("." * steps))
    before = train(trainer, 40)
    assert (before.demonstration_steps, before.sample.updates) == (steps, pretraining)
    report = train(trainer, 2040)
    assert report.sample.batch_share == pytest.approx(share)
    assert report.demonstrations_sampled - before.demonstrations_sampled == pytest.approx(2000 * share, abs=1)


def test_a_win_counts_for_more_than_its_steps_even_after_a_resume(tmp_path):
    zelda = load_game("zelda").source
    game = load_source(dataclasses.replace(zelda, layout="Ak.D"))
    with tiny_trainer(game, tmp_path) as trainer:
        trainer.demonstrate("a", game.start(0), keys("R" * 9))
        steps = train(trainer, 4).demonstration_steps
    with Trainer.resume(tmp_path) as trainer:
        assert steps < 9
        assert train(trainer, 100).sample.batch_share == pytest.approx(0.25 * ((steps + 50) / 100) ** 2)


def test_the_same_play_under_another_name_enters_once_even_after_a_resume(game, tmp_path):
    with tiny_trainer(game, tmp_path, repeat=2) as trainer:
        trainer.demonstrate("a", game.start(0), keys("LLRR.."))
        trainer.demonstrate("b", game.start(0), keys("LLRR.."))
        trainer.demonstrate("out of step", after(game, "L"), keys("LRR."))
        assert train(trainer, 4).demonstration_steps == 3
    with Trainer.resume(tmp_path) as trainer:
        for tick, key in enumerate("LLRRLL"):
            trainer.demonstrate("live", after(game, "LLRRLL"[:tick]), keys(key))
        trainer.demonstrate("another seed", game.start(1), keys("LL"))
        train(trainer, 8)
        assert labels(trainer._training.demonstrations) == "LR.|L|L|"


def test_loading_takes_none_of_the_runs_minutes(game, monkeypatch):
    clock, add = itertools.count(), DemonstrationMemory.add

    def add_for_ten_seconds(*arguments):
        next(itertools.islice(clock, 10_000, None))
        add(*arguments)

    monkeypatch.setattr(time, "perf_counter", lambda: next(clock) / 1000)
    monkeypatch.setattr(DemonstrationMemory, "add", add_for_ten_seconds)
    trainer = tiny_trainer(game)
    for seed in range(3):
        trainer.demonstrate(f"game {seed}", game.start(seed), keys("LLRR"))
    reports = list(trainer.run(minutes=1 / 60))
    assert (reports[0].phase, reports[-1].demonstration_steps) == ("loading", 6)
    assert trainer.steps > 200 and trainer.seconds < 2


def test_another_games_play_is_refused(game):
    with pytest.raises(RollscopeError, match="other rules"):
        tiny_trainer(game).demonstrate("a", load_game("rapid-roll-hard").start(), keys("L"))


@pytest.mark.parametrize(("steps", "weight"), [(20, 0.25), (40, 1)])
def test_a_fragment_is_imitated_less_than_a_full_share(game, steps, weight):
    settings = preset_settings(game, repeat=1, full_share_steps=40, imitation_steps=10**12, pretraining_updates=0)
    trainer = Trainer(game, settings)
    trainer.demonstrate("a", game.start(0), keys("LR") * (steps // 2))
    train(trainer, 2_560)
    assert trainer._training._batch.imitation[0] == pytest.approx(weight)
