"""Runs of both learners on a full disk, beside files that are open elsewhere, and after a kill."""

import errno
import os
import shutil
import sys
import time
from pathlib import Path

import psutil
import pytest

from rollscope.engine import RollscopeError, load_game
from rollscope.learners import dqn, fvi
from rollscope.learners.run_files import newest, store
from support.dqn import tiny_trainer, train
from support.open_files import held_open

WEIGHTS = "weights.safetensors"


class Dqn:
    run_file, resume = "checkpoint.safetensors", dqn.Trainer.resume

    def start(self, folder):
        return tiny_trainer(folder=folder)

    def train(self, trainer, rounds):
        return train(trainer, 400 * rounds)

    def rounds(self, folder):
        return max([0, *(sample.steps // 400 for sample in dqn.read_run(folder).history)])

    def holds_best(self, path, trainer):
        stored = dqn.Policy.load(path, trainer.game).weights
        return trainer.best.steps > 0 and all((stored[k] == w).all() for k, w in trainer.best_policy.weights.items())


class Fvi:
    run_file, resume = "fvi.json", fvi.FviTrainer.resume

    def start(self, folder):
        settings = fvi.FviSettings(states=300, evaluate_every=1, evaluation_games=1)
        return fvi.FviTrainer(load_game("rapid-roll-hard"), settings, 0, folder)

    def train(self, trainer, rounds):
        trainer.configure(iterations=rounds)
        return list(trainer.run())[-1]

    def rounds(self, folder):
        return len(fvi.read_run(folder).history)

    def holds_best(self, path, trainer):
        return fvi.Weights.load(path, trainer.game).by_name == trainer.best_weights.by_name


@pytest.fixture(params=[Dqn, Fvi])
def learner(request):
    return request.param()


@pytest.fixture
def saving_always(monkeypatch):
    monkeypatch.setattr(dqn.trainer, "SAVE_EVERY_S", 0)
    monkeypatch.setattr(fvi.trainer, "SAVE_EVERY_S", 0)


def limit_room(monkeypatch, folder, room):
    write = Path.write_bytes

    def write_if_it_fits(path, content):
        if len(content) + sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) > room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_if_it_fits)


def weights_bytes(learner, folder):
    learner.start(folder).close()
    return (folder / WEIGHTS).stat().st_size


def test_a_kill_at_the_very_start_leaves_a_run_to_resume(learner, tmp_path):
    with learner.start(tmp_path / "run") as trainer:
        left = shutil.copytree(tmp_path / "run", tmp_path / "left", ignore=shutil.ignore_patterns(".lock"))
        learner.train(trainer, 5)
    with learner.resume(left) as resumed:
        learner.train(resumed, 5)
    assert learner.holds_best(left / WEIGHTS, trainer)


def test_dqn_saves_sooner_in_its_first_minute(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "perf_counter", lambda: 0.0)
    saves = []
    with tiny_trainer(folder=tmp_path) as trainer:
        for second in range(1, 170):
            trainer._curves.seconds = second
            train(trainer, 4 * second)
            saves += [second] if trainer._saved_at >= second else []
    assert saves == [5, 15, 45, 105, 165]


@pytest.mark.parametrize("copies", [1.2, 2.2, 3.4])
def test_weights_that_fit_are_kept_on_a_full_disk(learner, tmp_path, monkeypatch, saving_always, copies):
    run = tmp_path / "run"
    limit_room(monkeypatch, run, copies * weights_bytes(learner, tmp_path / "sizing"))
    trainer = learner.start(run)
    assert f"{run / learner.run_file} could not be saved: No space" in learner.train(trainer, 5).notice
    with pytest.raises(RollscopeError, match=f"{learner.run_file} could not be saved.* are saved in .*{WEIGHTS}"):
        trainer.close()
    assert learner.holds_best(run / WEIGHTS, trainer)
    assert not [*run.rglob("*.tmp.*"), *run.glob("frames/*")]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_weights_outlive_a_real_write_failure_and_the_resume_after_it(learner, tmp_path):
    import resource

    trainer, limits = learner.start(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    learner.train(trainer, 5)
    resource.setrlimit(resource.RLIMIT_FSIZE, ((tmp_path / WEIGHTS).stat().st_size + 100, limits[1]))
    try:
        with pytest.raises(RollscopeError, match=f"{learner.run_file} could not be saved: File too large"):
            trainer.close()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    learner.resume(tmp_path).close()
    assert learner.holds_best(tmp_path / WEIGHTS, trainer)


def test_training_goes_on_while_its_files_are_open_elsewhere(learner, tmp_path, monkeypatch, saving_always):
    with learner.start(tmp_path) as trainer:
        held = held_open(monkeypatch, learner.run_file, WEIGHTS, "*.replay.safetensors")
        notice = learner.train(trainer, 3).notice
        assert all(f"{tmp_path / name} is read-only or open" in notice for name in (WEIGHTS, learner.run_file))
        held.clear()
        assert learner.train(trainer, 5).notice is None
    names = {file.name for file in tmp_path.glob("*.*") if "tfevents" not in file.name}
    assert names - {".lock"} == {WEIGHTS, learner.run_file, "curves.csv", "evaluations.csv"}
    assert learner.rounds(tmp_path) == 5


def test_the_last_save_loses_nothing_to_an_open_file(learner, tmp_path, monkeypatch):
    with learner.start(tmp_path) as trainer:
        held = held_open(monkeypatch, learner.run_file, WEIGHTS)
        learner.train(trainer, 5)
    assert "weights.1.safetensors" in trainer.saved.notice
    assert learner.holds_best(tmp_path / "weights.1.safetensors", trainer) and learner.rounds(tmp_path) == 5
    held.clear()
    learner.resume(tmp_path).close()
    assert learner.holds_best(tmp_path / WEIGHTS, trainer) and learner.rounds(tmp_path) == 5


def test_the_newest_content_wins_when_a_spare_is_open_too(tmp_path, monkeypatch):
    store(path := tmp_path / "a.bin", b"first")
    held = held_open(monkeypatch, "a.bin", "a.1.bin")
    for content in (b"second", b"third", b"fourth", b"fifth"):
        store(path, content)
        assert newest(path).read_bytes() == content
        if content == b"third":
            held.remove("a.bin")
    held.clear()
    store(path, b"last")
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"last")]


def test_we_keep_none_of_a_runs_files_open_or_mapped(learner, tmp_path):
    with learner.start(tmp_path) as trainer:
        learner.train(trainer, 2)
    kind = dqn.Policy if isinstance(learner, Dqn) else fvi.Weights
    with learner.resume(tmp_path) as trainer:
        loaded, process = kind.load(tmp_path / WEIGHTS, trainer.game), psutil.Process()
        maps = process.memory_maps() if hasattr(process, "memory_maps") else []
        paths = {Path(each.path) for each in (*process.open_files(), *maps)}
        assert loaded and {path.name for path in paths if tmp_path in path.parents} <= {".lock"}
