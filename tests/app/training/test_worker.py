import dataclasses
import shutil
import sys
import traceback
from pathlib import Path

import pytest

from rollscope.app.session import Phase as GamePhase
from rollscope.app.training.corrections import attempt, timeline_of
from rollscope.app.training.live_game import LiveGame
from rollscope.app.training.messages import Pace, RunPhase
from rollscope.app.training.process import Service
from rollscope.app.training.runs import list_runs, read_stored_run, runs_folder
from rollscope.app.training.win_rates import demonstrated_at
from rollscope.app.training.worker import TrainingWorker
from rollscope.controllers import make_controller
from rollscope.engine import Action, RollscopeError, load_game
from rollscope.learners.demonstrations import Library, demonstrations_folder, record_game
from rollscope.learners.registry import LEARNERS
from rollscope.learners.reports import SCORE
from support.open_files import held_open
from support.training import ThreadAsProcess, small_run, wait_for


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr("rollscope.app.training.worker.launch", ThreadAsProcess)
    monkeypatch.setattr("rollscope.app.training.process.CURVES_EVERY_S", 0)
    workers = []

    def start(run, **options):
        workers.append(TrainingWorker(run, **options))
        return workers[-1]

    yield start
    for worker in workers:
        worker.stop()
        assert worker.join(120)


@pytest.fixture
def live_game():
    made = LiveGame()
    with made.session:
        made.session.configure("human", countdown_s=0)
        yield made


def record(name, ticks):
    game = load_game(name)
    return record_game(game, 0, make_controller("scripted", game).decide, "scripted", demonstrations_folder(), ticks)


def test_pausing_and_stopping_save_and_a_resumed_run_goes_on(start):
    worker = start(small_run("dqn"))
    wait_for(lambda: worker.snapshot.progress.steps)
    worker.pause()
    wait_for(lambda: worker.snapshot.phase is RunPhase.PAUSED)
    paused = worker.snapshot
    assert read_stored_run(paused.folder).progress.steps == paused.progress.steps
    worker.resume()
    wait_for(lambda: worker.snapshot.progress.steps > paused.progress.steps)
    worker.stop()
    worker.resume()
    assert worker.join(120)
    (stored,), problems = list_runs()
    assert (stored.progress.steps, problems) == (worker.snapshot.progress.steps, [])
    again = start(stored)
    wait_for(lambda: again.snapshot.progress.steps > stored.progress.steps)
    assert again.snapshot.progress.evaluations[0] == stored.progress.evaluations[0]


def test_every_run_gets_a_folder_of_its_own_and_a_damaged_one_is_named(start):
    for _ in range(2):
        assert start(small_run("fvi")).join(120)
    runs, _ = list_runs()
    assert sorted(run.folder.name for run in runs) == ["fvi-rapid-roll-hard-1", "fvi-rapid-roll-hard-2"]
    assert runs[0].progress.curves(SCORE)[""][0] == [400, 800]
    (runs[0].folder / "fvi.json").write_text("{")
    left, (problem,) = list_runs()
    assert len(left) == 1
    assert runs[0].folder.name in problem


def test_settings_apply_live_even_while_it_starts_and_locked_ones_are_refused(start):
    worker = start(small_run("dqn"))
    worker.configure(epsilon_start=0.25, epsilon_end=0.25)
    wait_for(lambda: worker.snapshot.report and worker.snapshot.report.sample.epsilon == 0.25)
    worker.configure(epsilon_start=0.5, epsilon_end=0.5)
    wait_for(lambda: worker.snapshot.report.sample.epsilon == 0.5)
    with pytest.raises(RollscopeError, match="locked"):
        worker.configure(width=9)
    assert worker.settings.width == 8


def test_an_impossible_run_is_refused_and_leaves_nothing(start):
    worker = start(small_run("dqn", memory=2 * 10**9))
    assert worker.join(120)
    assert "GB of memory" in worker.snapshot.problem.text
    assert not list(runs_folder().iterdir())


@pytest.mark.parametrize(("stored", "ticks"), [(True, 40), (False, 0)])
def test_a_run_starts_from_the_included_demonstrations_of_its_game(start, stored, ticks):
    record("rapid-roll-hard", 40)
    record("rapid-roll-easy", 20)
    folder = demonstrations_folder()
    Library(folder).include(folder / f"{record('rapid-roll-hard', 10).name}.rolldemo", False)
    (folder / "broken.rolldemo").write_text("?")
    worker = start(small_run("dqn", repeat=1), stored_demonstrations=stored)
    wait_for(lambda: worker.snapshot.progress.steps)
    assert worker.snapshot.report.demonstration_steps == ticks
    assert ["broken.rolldemo" in warning for warning in worker.snapshot.warnings] == [True] * stored


def test_taking_over_feeds_the_run_just_the_persons_moves_and_a_resume_does_not_repeat_them(start, live_game):
    plan = small_run("dqn", "rapid-roll-easy", repeat=1)
    live_game.show(plan.game)
    worker = live_game.worker = start(plan)
    wait_for(lambda: worker.snapshot.policy)
    live_game.session.set_speed(0.01)
    live_game.poll()
    live_game.session.wait_until(lambda now: now.tick and now.controller == "dqn")
    live_game.session.configure("human", wait_for_key="always")
    live_game.take_over()
    began = live_game.session.wait_until(lambda now: now.controller == "human" and now.settings).tick
    for moves in range(1, 6):
        live_game.session.keys.press(Action.NIL)
        live_game.session.keys.release(Action.NIL)
        live_game.session.wait_until(lambda now, moves=moves: now.tick == began + moves)
    assert live_game.policy_decision.view is not None
    live_game.hand_back()
    live_game.session.wait_until(lambda now: now.tick > began + 5)
    live_game.session.pause()
    wait_for(lambda: (now := worker.snapshot.report) and now.demonstration_steps == 5 and now.sample.batch_share)
    (entry,) = Library(demonstrations_folder()).entries()
    assert (entry.demonstration.players["human"], entry.demonstration.outcome) == (5, "cut short")
    worker.stop()
    assert worker.join(120)
    again = start(read_stored_run(worker.snapshot.folder))
    wait_for(lambda: again.snapshot.progress.steps > worker.snapshot.progress.steps)
    assert again.snapshot.report.demonstration_steps == 5


def test_the_policy_plays_game_after_game_but_a_person_starts_their_own(start, live_game, monkeypatch):
    monkeypatch.setattr("rollscope.app.training.live_game.BETWEEN_GAMES_S", 0)
    live_game.session.set_speed(1000)
    live_game.worker = start(small_run("fvi", iterations=1, ridge=1000.0))
    seeds = set()

    def has_played_two():
        live_game.poll()
        seeds.add(live_game.session.snapshot.history and live_game.session.snapshot.history.seed)
        return len(seeds - {None}) > 2

    wait_for(has_played_two)
    live_game.take_over()
    live_game.new_game()
    over = live_game.session.wait_until(lambda now: now.state.status == "loss" and now.controller == "human")
    for _ in range(3):
        live_game.poll()
    after = live_game.session.wait_until(lambda now: True)
    assert (after.history.seed, after.phase) == (over.history.seed, GamePhase.PAUSED)


def test_a_policy_is_not_asked_about_a_game_that_it_has_replaced(start, live_game):
    worker = live_game.worker = start(small_run("fvi"))
    wait_for(lambda: worker.snapshot.policy)
    live_game.poll()
    earlier = load_game("rapid-roll-easy")
    assert live_game._make("fvi", earlier, 0).decide(earlier.start()).values is None


def on_levels(**options):
    run = small_run("dqn", "zelda", variations=2, patience=10, teacher_effort=100, evaluate_every=10**9)
    levels = tuple(load_game("zelda", level) for level in range(3))
    return dataclasses.replace(run, levels=levels[:2], test_levels=levels[2:], **options)


def stored_run_of(worker):
    worker.stop()
    assert worker.join(120) and worker.snapshot.problem is None
    return read_stored_run(worker.snapshot.folder)


def test_levels_and_a_built_in_teacher_reach_the_run_and_survive_a_resume(start):
    worker = start(on_levels(teacher="random"))
    wait_for(lambda: worker.snapshot.report and worker.snapshot.report.teacher_moves)
    stored = stored_run_of(worker)
    assert (stored.levels, stored.test_levels, stored.teacher) == (("0", "1"), ("2",), "random")
    again = start(stored)
    wait_for(
        lambda: again.snapshot.report and again.snapshot.report.teacher_moves > worker.snapshot.report.teacher_moves
    )
    assert [level.level for level in again.snapshot.levels] == ["0", "1"]
    assert [again.learns_from(load_game("zelda", level)) for level in (1, 2)] == [True, False]


def test_a_stored_run_gets_a_users_teacher_only_if_they_choose_it_again(start, tmp_path):
    agent = str(tmp_path / "mine.py")
    stored = stored_run_of(start(small_run("dqn")))
    taught = dataclasses.replace(stored, teacher="mine.py")
    assert [taught.teacher_again(chosen) for chosen in (None, "planner", "other.py", agent)] == [None] * 3 + [agent]
    assert dataclasses.replace(stored, teacher=agent).teacher_again(None) is None
    assert stored.teacher_again("planner") is None


def test_a_users_agent_teaches_when_chosen_and_is_not_run_by_a_resume(start, tmp_path):
    agent, trace = tmp_path / "mine.py", tmp_path / "ran"
    agent.write_text(f"open({str(trace)!r}, 'w').close()\nclass Mine:\n    def decide(self, state): return 'LEFT'\n")
    worker = start(dataclasses.replace(small_run("dqn"), teacher=str(agent)))
    wait_for(lambda: (now := worker.snapshot).problem or (now.report and now.report.teacher_moves))
    stored = stored_run_of(worker)
    trace.unlink()
    again = start(stored)
    wait_for(lambda: again.snapshot.progress.steps > stored.progress.steps)
    assert (stored.teacher, again.teacher, trace.exists()) == ("mine.py", None, False)


@pytest.mark.parametrize("learner", ["dqn", "fvi"])
def test_the_pace_does_not_change_the_course_of_a_run(start, learner):
    run = small_run(learner)
    with run.learner(run.game, run.settings, run.seed) as trainer:
        list(trainer.run(steps=600))
    worker = start(run, pace=Pace(2000, last_step=600))
    wait_for(lambda: worker.snapshot.progress.steps >= 600)
    assert stored_run_of(worker).progress.steps == 600
    weights = [
        policy.vector if learner == "dqn" else policy.theta for policy in (worker.snapshot.policy, trainer.policy)
    ]
    assert weights[0].tolist() == weights[1].tolist()


def test_a_lost_game_replays_as_it_was_lost_and_the_same_policy_loses_it_again(start):
    worker = start(on_levels(), pace=Pace(last_step=0))
    wait_for(lambda: worker.snapshot.lost_games)
    for lost in worker.snapshot.lost_games[::2]:
        branch = timeline_of(lost, worker).branch
        assert (branch.status, branch.score, branch.game.source) == ("loss", lost.score, lost.source)
        again = attempt("dqn", branch.state_at(0), worker.snapshot.policy, 0)
        assert (again.gets_through, again.tick) == (False, branch.ticks)


def test_taking_over_a_lost_game_at_its_end_winds_it_back(start, live_game):
    worker = live_game.worker = start(small_run("dqn"), pace=Pace(last_step=0))
    wait_for(lambda: worker.snapshot.lost_games)
    live_game.poll()
    recording = timeline_of(worker.snapshot.lost_games[0], worker)
    live_game.review(recording, end := recording.branch.ticks)
    live_game.session.configure("human", wait_for_key="always")
    live_game.session.wait_until(lambda now: now.tick == end)
    live_game.take_over()
    now = live_game.session.wait_until(lambda now: now.waits_for_key and now.phase is GamePhase.PLAYING)
    assert (now.history.seed, now.tick) == (recording.seed, max(0, end - 60))


def test_the_marks_of_demonstrated_play_survive_a_resume(start):
    record("rapid-roll-hard", 4)
    worker = start(run := small_run("dqn", repeat=1), pace=Pace(last_step=128))
    wait_for(lambda: worker.snapshot.progress.steps == 128)
    worker.demonstrate("later", run.game.start(5), ["LEFT"] * 3)
    wait_for(lambda: worker.snapshot.report.demonstration_steps == 7)
    worker.set_pace(Pace(last_step=256))
    wait_for(lambda: worker.snapshot.progress.steps == 256)
    again = start(stored_run_of(worker))
    wait_for(lambda: again.snapshot.progress.steps > 256)
    assert demonstrated_at(again.snapshot.progress, "steps") == [0, 128]


def test_a_run_of_the_first_format_is_listed_and_resumed_without_false_marks(start):
    shutil.copytree(Path(__file__).parents[2] / "learners/dqn/sample-run", runs_folder() / "old")
    (old,), problems = list_runs()
    assert (problems, old.levels, old.teacher, old.identity is None) == ([], (), None, False)
    worker = start(old)
    wait_for(lambda: worker.snapshot.progress.steps > old.progress.steps)
    assert demonstrated_at(worker.snapshot.progress, "steps") == []


def test_an_fvi_run_of_the_first_format_is_listed_and_resumed(start):
    shutil.copytree(Path(__file__).parents[2] / "learners/samples/fvi-version-1", runs_folder() / "old")
    (old,), problems = list_runs()
    assert (problems, old.learner.name, old.demonstration_steps) == ([], "fvi", 0)
    worker = start(old)
    wait_for(lambda: worker.snapshot.policy or worker.snapshot.problem)
    assert stored_run_of(worker).progress.steps >= old.progress.steps


def test_a_countdown_records_nothing(live_game):
    live_game.session.configure("human", countdown_s=10)
    live_game.show(load_game("rapid-roll-easy"))
    live_game.take_over()
    live_game.session.wait_until(lambda now: now.countdown)
    live_game.hand_back()
    assert live_game.session.wait_until(lambda now: now.phase is GamePhase.PAUSED).tick == 0
    assert not Library(demonstrations_folder()).entries()


def test_a_real_process_trains_and_saves_when_its_window_is_gone():
    worker = TrainingWorker(small_run("dqn"))
    try:
        wait_for(lambda: worker.snapshot.report or worker.snapshot.problem)
    finally:
        worker.process.end_messages()
    assert worker.join(120)
    assert worker.snapshot.problem is None
    assert read_stored_run(worker.snapshot.folder).progress.steps == worker.snapshot.progress.steps > 0


def test_no_thread_waits_for_commands_while_the_libraries_load(start, monkeypatch):
    learner, readers = LEARNERS["fvi"], []
    load = learner._set_up

    def watch(*arguments):
        stacks = map(traceback.walk_stack, sys._current_frames().values())
        readers.extend(frame for stack in stacks for frame, _ in stack if frame.f_code is Service._listen.__code__)
        return load(*arguments)

    monkeypatch.setattr(learner, "_set_up", watch)
    worker = start(small_run("fvi"))
    assert worker.join(120)
    assert (readers, worker.snapshot.problem) == ([], None)


def test_a_file_that_is_open_elsewhere_is_named_and_the_run_goes_on(start, monkeypatch):
    worker = start(small_run("dqn"))
    wait_for(lambda: worker.snapshot.progress.steps)
    held = held_open(monkeypatch, "checkpoint.safetensors")
    worker.save()
    wait_for(lambda: not worker.is_saving)
    assert "checkpoint.safetensors is read-only or open" in worker.snapshot.save_notice
    held.clear()
    worker.stop()
    assert worker.join(120)
    assert (worker.snapshot.save_notice, worker.snapshot.problem) == (None, None)


def test_a_process_that_is_killed_is_reported():
    worker = TrainingWorker(small_run("fvi"))
    worker.process.kill()
    assert worker.join(120)
    assert worker.snapshot.phase is RunPhase.ENDED
    assert "ended unexpectedly" in worker.snapshot.problem.text
