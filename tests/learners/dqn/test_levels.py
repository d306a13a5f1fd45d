"""Runs on several levels: the curriculum, test levels, threads and resuming."""

import threading
from collections import Counter

import numpy as np
import pytest

from rollscope.controllers.dqn import Dqn
from rollscope.engine import RollscopeError, load_game, load_source
from rollscope.learners.dqn import DqnSettings, Trainer, play_games, read_run
from rollscope.learners.dqn.choosing import Chooser
from rollscope.learners.dqn.curriculum import HOPELESS_LOSSES, MASTERED_WINS, Curriculum, Opening
from rollscope.learners.dqn.levels import RunLevels
from rollscope.learners.dqn.settings import Design
from rollscope.learners.reports import evaluation_seeds
from support.dqn import everything, tiny_trainer, train, trainer_on_levels


def curriculum_of(*numbers):
    levels = [load_game("zelda", number) for number in numbers]
    return Curriculum(RunLevels.of(levels[0], levels, []), 0)


def finish(curriculum, opening, won, steps=48):
    curriculum.close(opening, bytes(steps), won, 0, 0)


def test_a_level_that_is_lost_is_played_more_than_one_that_is_won():
    curriculum, settings, played = curriculum_of(0, 1), DqnSettings(variation_share=0), Counter()
    for seed in range(700):
        opening = curriculum.open(settings, seed)
        played[opening.course.game.level] += 1
        finish(curriculum, opening, won=opening.course.game.level == "0")
    assert played["1"] / played["0"] == pytest.approx(1.2 / 0.2, rel=0.25)


@pytest.mark.parametrize(("results", "episodes"), [([1], MASTERED_WINS), ([0], HOPELESS_LOSSES), ([0, 1], 32)])
def test_a_variation_stays_longest_while_it_is_sometimes_won(results, episodes):
    curriculum, settings, played = curriculum_of(0), DqnSettings(variation_share=1, variations=1), Counter()
    for seed in range(2 * episodes):
        opening = curriculum.open(settings, seed)
        played[opening.course] += 1
        finish(curriculum, opening, won=bool(results[seed % len(results)]))
    assert list(played.values()) == [episodes, episodes]


def test_starts_move_back_along_a_win_as_the_learner_wins_and_forward_as_it_loses():
    curriculum, settings = curriculum_of(0), DqnSettings(variation_share=0, restart_share=1)
    course = curriculum.designed[0]
    finish(curriculum, Opening(course, 77, b""), won=True)

    def starts(won):
        for seed in range(8):
            while not (opening := curriculum.open(settings, seed)).choices:
                pass
            assert opening.seed == 77
            finish(curriculum, opening, won)
            yield course.standing.route.start

    assert list(starts(won=True)) == [32, 28, 24, 20, 16, 12, 8, 4]
    assert list(starts(won=False)) == [6, 8, 10, 12, 14, 16, 18, 20]


def test_without_levels_a_run_makes_no_variations():
    report = train(trainer := tiny_trainer("zelda", patience=20), 400)
    assert (trainer._training.curriculum.variations_made, report.best.varied_games, report.best.test_games) == (0, 0, 0)


def test_a_level_whose_mirror_image_is_a_test_level_is_never_varied_into_it():
    game = load_game("zelda").with_level("wwwww\nwAkDw\nwwwww")
    mirrored = game.with_level("wwwww\nwDkAw\nwwwww")
    assert any(game.varied(seed, 0.3).level_identity == mirrored.level_identity for seed in range(10))
    train(trainer := trainer_on_levels(levels=[game], test_levels=[mirrored], variations=32, evaluation_games=8), 400)
    used = [*trainer._held_out, *(course.game for course in trainer._training.curriculum.pool)]
    assert len(used) > 16 and mirrored.level_identity not in {level.level_identity for level in used}


def test_play_on_a_test_level_is_left_out_and_the_run_says_so():
    trainer = trainer_on_levels(test_levels=[3])
    trainer.demonstrate("test", load_game("zelda", 3).start(), ["LEFT", "RIGHT"] * 3)
    report = train(trainer, 8)
    assert report.demonstration_steps == 0 and "level 3 is left out" in report.notice
    trainer.demonstrate("training", load_game("zelda", 1).start(), ["LEFT", "RIGHT"] * 3)
    assert train(trainer, 16).demonstration_steps == 6


def test_an_evaluation_counts_each_kind_of_level_and_its_lost_games_replay():
    trainer = trainer_on_levels("butterflies", test_levels=[3, 4], evaluation_games=6)
    evaluation, seeds = train(trainer, 0).evaluations[0], evaluation_seeds(6)

    def wins(levels):
        return sum(play_games(levels[n % len(levels)], trainer.policy, [s]).wins[0] for n, s in enumerate(seeds))

    expected = [wins(levels) for levels in (trainer.levels.training, trainer._held_out, trainer.levels.test)]
    assert [evaluation.wins, evaluation.varied_wins, evaluation.test_wins] == expected
    assert 0 < len(trainer.lost_games) == 12 - evaluation.wins - evaluation.varied_wins
    for lost in trainer.lost_games:
        state = load_source(lost.source).start(lost.seed)
        for action in lost.actions:
            state.step(action)
        assert (state.status, state.score, state.tick) == ("loss", lost.score, len(lost.actions))
        assert not trainer.levels.is_test(state.game)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": [0, 1]}, "games from load_game, not 0"),
        ({"levels": [load_game("frogs")]}, "other rules"),
        ({"test_levels": [load_game("zelda")]}, "same as the training level 0"),
        ({"teacher": "planner"}, "make_teacher"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(RollscopeError, match=message):
        Trainer(load_game("zelda"), folder=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


@pytest.mark.bounds
@pytest.mark.parametrize("game", ["zelda", "missilecommand"])
def test_a_run_on_levels_is_the_same_on_two_threads_and_when_resumed(tmp_path, game):
    train(whole := trainer_on_levels(game, test_levels=[3], threads=1), 1600)
    trainer_on_levels(game, test_levels=[3], folder=tmp_path, threads=2).close()
    for steps in (20, 500, 1100, 1600):
        with Trainer.resume(tmp_path) as trainer:
            train(trainer, steps)
    assert whole._training.curriculum.variations_made > 4
    assert everything(trainer) == everything(whole)
    run = read_run(tmp_path)
    assert [[source.level for source in some] for some in (run.levels, run.test_levels)] == [["0", "1"], ["3"]]


def test_the_actors_thread_ends_when_a_run_closes():
    before = set(threading.enumerate())
    with trainer_on_levels(threads=2) as trainer:
        train(trainer, 100)
        [thread] = set(threading.enumerate()) - before
    assert not thread.is_alive()


def test_levels_that_share_a_name_resume_and_other_levels_are_refused(tmp_path):
    first, second, test, other = (load_game("zelda").with_level(load_game("zelda", n).source.layout) for n in range(4))
    trainer_on_levels(levels=[first, second], test_levels=[test], folder=tmp_path).close()
    with Trainer.resume(tmp_path, first, levels=[second]) as trainer:
        assert trainer.levels.training == (first, second) and trainer.levels.is_test(test)
    with pytest.raises(RollscopeError, match="has been edited"):
        Trainer.resume(tmp_path, levels=[other])
    with pytest.raises(RollscopeError, match="has no level 4"):
        Trainer.resume(tmp_path, levels=[load_game("zelda", 4)])


def test_a_choice_that_is_repeated_on_one_frame_loses_value_in_that_game_only():
    chooser, frames = Chooser(Design(repeat_penalty=0.1), 2, 3), np.zeros((2, 1, 1, 4, 4), np.uint8)
    frames[1] = 2

    def choose(game, frame):
        return chooser.choose(np.array([game]), frames[frame], np.array([[0.25, 0.1, -9]]))[0]

    assert [choose(0, 0) for _ in range(4)] == [0, 0, 1, 0]
    assert [choose(0, 0), choose(0, 1), choose(1, 0)] == [1, 0, 0]
    assert 2 not in [choose(0, 0) for _ in range(400)]


def test_the_controller_plays_as_evaluations_do():
    train(trainer := trainer_on_levels("sokoban", evaluation_share=None), 200)
    lost = trainer.lost_games[-1]
    state = load_source(lost.source).start(lost.seed)
    controller = Dqn.playing(state.game, trainer.policy)
    assert trainer.policy.design.repeat_penalty > 0 and len(set(lost.actions[:100])) > 2
    for action in lost.actions[:100]:
        assert controller.decide(state).action == action
        state.step(action)
