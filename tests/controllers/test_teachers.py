"""Controllers as the teachers of DQN runs."""

import contextlib

import pytest
from numpy.testing import assert_equal

from rollscope.controllers.teachers import make_teacher
from rollscope.engine import Action, Decision, RollscopeError, load_game
from rollscope.learners.dqn import Policy, Teacher, Trainer, read_run
from rollscope.learners.dqn import trainer as trainer_module
from rollscope.learners.dqn.sampling import NO_ACTION
from support.dqn import everything, train, trainer_on_levels
from support.processes import is_gone, wait_for

KEEN = {"teacher_effort": 0.3, "teacher_steps": 15, "teacher_share": 0.5}


def planner(game="zelda"):
    return make_teacher("planner", load_game(game), iterations=5)


def scripted(decide):
    """A teacher from a function of the state that gives an action."""
    return Teacher("script", lambda *lesson: contextlib.nullcontext(lambda state: Decision(decide(state))))


def test_a_teachers_moves_have_their_own_memory_and_are_learned_from(tmp_path):
    with trainer_on_levels("frogs", folder=tmp_path, teacher=planner("frogs"), **KEEN) as trainer:
        report = train(trainer, 800)
    training = trainer._training
    assert report.teacher_moves > 0 and report.demonstration_steps == 0
    assert training.actors.memory.written == 800 + 4
    assert (training.teaching.memory.steps["action"][: len(training.teaching.memory)] != NO_ACTION).sum() > 0
    taught = training._batch.imitation == trainer.settings.teacher_imitation
    assert taught.any() and all(
        (training.teaching.memory.frames == frame).all(axis=(1, 2)).any() for frame in training._batch.frames[taught, 0]
    )
    assert read_run(tmp_path).teacher == "planner"


@pytest.mark.parametrize("weight", [0, 0.25])
def test_alone_a_learner_imitates_only_the_moves_before_a_reward(weight):
    train(trainer := trainer_on_levels(self_imitation=weight, death_share=0.25, reward_share=0.5), 400)
    assert trainer._training._batch.imitation.tolist() == [0, 0, weight, weight, weight, weight, 0, 0]


def test_a_run_has_no_teacher_unless_it_is_given_one():
    report = train(trainer := trainer_on_levels(**KEEN), 400)
    assert (report.teacher_moves, len(trainer._training.teaching.memory)) == (0, 0)


def test_a_teacher_can_neither_foresee_nor_change_the_game():
    shown = []

    def meddle(state):
        shown.append(state.game.random_state(state))
        for _ in range(5):
            state.step("UP")
        return Action.RIGHT

    runs = [trainer_on_levels("sokoban", teacher=scripted(each), **KEEN) for each in (meddle, lambda _: Action.RIGHT)]
    for trainer in runs:
        train(trainer, 200)
    assert everything(runs[0]) == everything(runs[1])
    assert len(set(shown)) == len(shown) > 20  # the game's own generator stands still, since nothing in it is random


def test_test_levels_reach_neither_lessons_nor_training_nor_the_choice_of_weights(tmp_path):
    runs, seen, teacher = [], set(), planner()
    watched = Teacher("planner", lambda level, *rest: seen.add(level.level_identity) or teacher.open(level, *rest))
    for name, test_levels in (("none", []), ("one", [2]), ("two", [3, 4])):
        with trainer_on_levels(
            test_levels=test_levels, folder=tmp_path / name, teacher=watched, evaluation_share=20, **KEEN
        ) as trainer:
            report = train(trainer, 1200)
        weights = Policy.load(tmp_path / name / "weights.safetensors", trainer.game).vector.tobytes()
        runs.append((everything(trainer)[:3], weights, [each.steps for each in report.evaluations]))
        assert report.best.test_games == 2 * bool(test_levels)
    assert runs[0] == runs[1] == runs[2] and len(runs[0][2]) > 2
    assert len(seen) > 1 and seen.isdisjoint(load_game("zelda", level).level_identity for level in (2, 3, 4))


@pytest.mark.bounds
def test_a_taught_run_that_stops_even_in_a_lesson_equals_an_unbroken_one(tmp_path, monkeypatch):
    train(whole := trainer_on_levels(teacher=planner(), threads=1, **KEEN), 600)
    monkeypatch.setattr(trainer_module, "REPORT_EVERY_S", 0)
    trainer_on_levels(folder=tmp_path, teacher=planner(), **KEEN).close()
    for steps in (100, 200):
        with Trainer.resume(tmp_path, teacher=planner()) as trainer:
            next(_ for _ in trainer.run(600) if trainer.steps >= steps and trainer._training._lesson_moves > 1)
    with Trainer.resume(tmp_path, teacher=planner()) as trainer:
        train(trainer, 600)
    assert everything(trainer) == everything(whole)


@pytest.mark.parametrize(
    ("decide", "message"), [(lambda state: 1 / 0, "ZeroDivisionError: division by zero"), (lambda state: "FLY", "FLY")]
)
def test_a_teacher_that_fails_is_named_and_loses_no_training(tmp_path, decide, message):
    with (
        pytest.raises(RollscopeError, match=f"The teacher script failed on level .*{message}"),
        trainer_on_levels(folder=tmp_path, teacher=scripted(decide), **KEEN) as failed,
    ):
        train(failed, 400)
    with Trainer.resume(tmp_path, teacher=planner()) as trainer:
        assert trainer.steps == failed.steps > 0
        train(trainer, 400)
    train(whole := trainer_on_levels(teacher=planner(), **KEEN), 400)
    assert_equal(trainer.policy.weights, whole.policy.weights)


def test_a_teacher_that_only_waits_leaves_a_run_that_resumes(tmp_path):
    idle = scripted(lambda state: Action.NIL)
    with trainer_on_levels("sokoban", folder=tmp_path, teacher=idle, variation_share=1, **KEEN) as trainer:
        train(trainer, 400)
    assert trainer._training.counts.lessons > 1
    with Trainer.resume(tmp_path) as trainer:
        assert train(trainer, 500).steps == 500
    assert read_run(tmp_path).teacher == "script"


def test_the_teacher_keeps_its_share_once_there_are_more_lessons_than_its_memory_holds():
    teacher = scripted(lambda state: Action.LEFT)
    changes = {"teacher_memory": 100, "teacher_effort": 10, "teacher_steps": 2, "patience": 2, "variation_share": 1}
    train(trainer := trainer_on_levels("aliens", teacher=teacher, evaluate_every=10**6, **changes), 2000)
    assert trainer._training.counts.lessons > 110 and trainer._training._batch.imitation.any()


def test_a_users_agent_teaches_and_its_process_ends_with_the_run(tmp_path, monkeypatch):
    (file := tmp_path / "Left.PY").write_text(
        "import os\nprint(os.getpid(), file=open(__file__ + '.pids', 'a'), flush=True)\n"
        "class Left:\n    def decide(self, state):\n        return 'LEFT'\n"
    )
    monkeypatch.setattr(trainer_module, "REPORT_EVERY_S", 0)
    with trainer_on_levels(folder=tmp_path / "run", teacher=make_teacher(file, load_game("zelda")), **KEEN) as trainer:
        next(_ for _ in trainer.run(400) if trainer._training._lesson_moves > 1)
    pids = [int(pid) for pid in (tmp_path / "Left.PY.pids").read_text().split()]
    assert len(pids) > 1
    wait_for(lambda: all(map(is_gone, pids)))
    assert read_run(tmp_path / "run").teacher == "Left.PY"


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [("human", {}, "A person"), ("plannr", {}, "planner"), ("fvi", {}, "needs"), ("planner", {"dept": 1}, "dept")],
)
def test_a_controller_that_cannot_teach_is_refused_at_once(name, settings, message):
    with pytest.raises(RollscopeError, match=message):
        make_teacher(name, load_game("zelda"), **settings)
