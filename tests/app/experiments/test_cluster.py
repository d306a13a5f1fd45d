"""A real Dask scheduler and its workers, each in its own process. Every port that they open is on loopback."""

import contextlib
import ipaddress
import json
import os
import shutil
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from rollscope import assets
from rollscope.app.experiments import ExperimentResults, cluster, prepare, run
from rollscope.app.experiments.pools import Lost
from rollscope.app.experiments.training import Recipe, Training
from rollscope.engine import RollscopeError, load_game
from rollscope.learners.dqn import Policy, preset_settings
from support.experiments import InProcess, corridor, play, request_for, rows_of, wait_until

pytest.importorskip("distributed", reason="install the cluster extra")

LOOPBACK_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
AGENT = """\
from pathlib import Path

class Agent:
    def decide(self, state):
        from tools.moves import PERIOD
        return "RIGHT" if state.tick % PERIOD else (Path(__file__).parent / "move.txt").read_text()
"""


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), 2) as running:
        yield running


@contextlib.contextmanager
def running_cluster(folder, size, **variables):
    """The pool, and the workers' processes."""
    environment = os.environ | variables | {"DASK_TEMPORARY_DIRECTORY": str(folder), "OMP_NUM_THREADS": "1"}
    with contextlib.ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setattr(cluster, "CONNECT_TIMEOUT_S", 120)

        def start(*words):
            command = [sys.executable, "-P", "-m", "dask", *words, *LOOPBACK_ONLY]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, env=environment))
            stack.callback(process.kill)
            return process

        listing = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(listing))
        wait_until(lambda: listing.exists() and listing.read_text().strip().endswith("}"))
        address = json.loads(listing.read_text())["address"]
        workers = [start("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(size)]
        pool = stack.enter_context(cluster.open_pool(None, address))
        pool._client.wait_for_workers(size, timeout=300)
        for process in (scheduler, *workers):
            for connection in psutil.Process(process.pid).net_connections():
                assert ipaddress.ip_address(connection.laddr.ip).is_loopback
        yield pool, workers


def test_a_worker_killed_midway_costs_nothing_and_files_travel_with_the_work(dask, tmp_path):
    pool, workers = dask
    mine = tmp_path / "mine"
    game = corridor(mine)
    (mine / "agent.py").write_text(AGENT)
    (mine / "move.txt").write_text("LEFT")
    (mine / "tools").mkdir()
    (mine / "tools" / "moves.py").write_text("PERIOD = 3")
    weights = shutil.copy(assets.GAMES.parent / "weights" / "fvi-rapid-roll-easy.safetensors", mine)
    requests = {
        "weights": request_for(["rapid-roll-easy"], [f"fvi:weights={weights}"], repeats=1),
        "agent": request_for([game], [str(mine / "agent.py")], repeats=1),
        "search": request_for([game, "zelda"], ["random", "mcts-q"], ["0", "1"], repeats=8),
    }
    experiments = {name: prepare(request) for name, request in requests.items()}
    for name, request in requests.items():
        play(request, tmp_path / "serial" / name)
    shutil.rmtree(mine)

    for name, request in requests.items():
        with ExperimentResults.claim(tmp_path / name, experiments[name], request) as results:
            for progress in run(results, pool):
                if progress.done == 10:
                    workers[0].kill()
        assert rows_of(tmp_path / name) == rows_of(tmp_path / "serial" / name)
        assert {row["crashed"] for row in rows_of(tmp_path / name)} == {"0"}
        assert (tmp_path / name / "journal.jsonl").read_text().count("\n") == results.experiment.size
    assert workers[0].wait(120) != 0
    assert len(results.record["sittings"][0]["pool"]["workers"]) == 2


def test_training_on_the_cluster_gives_the_same_weights_as_here(dask, tmp_path):
    game = load_game(corridor(tmp_path / "mine"))
    shutil.rmtree(tmp_path / "mine")
    small = {"games": 8, "memory": 400, "observe_steps": 100, "evaluate_every": 200, "evaluation_games": 2}
    recipes = {"dqn": Recipe(game, preset_settings(game, **small))}
    runs = {name: Training(tmp_path / name, recipes, range(2), 400, 3) for name in ("here", "there")}
    for (name, training), pool in zip(runs.items(), (InProcess(), dask[0]), strict=True):
        assert list(training.run(pool))[-1].done == 2
        training.write_weights("dqn", tmp_path / name)
    assert runs["there"].curves("dqn").steps.tolist() == [0, 200, 400]
    assert np.array_equal(runs["here"].curves("dqn").scores, runs["there"].curves("dqn").scores)

    def first_layer(name, seed):
        return Policy.load(tmp_path / name / f"seed-{seed}" / "weights.safetensors", game).weights["pixels.weight"]

    assert np.array_equal(first_layer("here", 1), first_layer("there", 1))
    assert not np.array_equal(first_layer("there", 0), first_layer("there", 1))


def test_only_the_task_that_kills_its_worker_is_lost(tmp_path, monkeypatch):
    def work(folder, item):
        while not (folder / "queued").exists():
            time.sleep(0.01)
        if item == 0:
            os._exit(9)
        return item

    monkeypatch.setattr(cluster, "_work", lambda work, sealed, item: work(sealed.value, item))  # with no kernels
    with running_cluster(tmp_path, 3, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0") as (pool, _):
        results = {}
        for arrival in pool.map(work, tmp_path, range(12)):
            results.update([arrival] if arrival else [])
            if sum(map(len, pool._client.processing().values())) >= 6:
                (tmp_path / "queued").touch()
    assert isinstance(results.pop(0), Lost)
    assert results == {item: item for item in range(1, 12)}


def test_an_address_with_no_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(RollscopeError, match="No Dask scheduler answers"):
            cluster.DaskPool(f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")
