"""Stored results are tied to all that decides them, and to nothing else."""

import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

from rollscope import assets
from rollscope.app.experiments import ExperimentResults, batches, prepare, run
from rollscope.app.experiments.attachments import Attachment
from rollscope.app.experiments.background import automatic_folder
from rollscope.app.experiments.batches import Batch
from rollscope.app.experiments.report import make_report
from rollscope.app.experiments.reproductions.honey import Honey
from rollscope.app.experiments.request import Conditions
from rollscope.app.experiments.training import Recipe, Training
from rollscope.controllers import make_controller
from rollscope.engine import RollscopeError, load_game
from rollscope.learners.demonstrations import record_game
from rollscope.learners.dqn import preset_settings
from support.dqn import ship_weights
from support.experiments import CORRIDOR, InProcess, corridor, play, request_for, rows_of, write_files

HERE = Path(__file__).parent
AGENT = "class Agent:\n    def decide(self, state):\n        from helper import MOVE\n        return MOVE\n"


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def begin(request, folder):
    """Store the experiment's record, and play nothing. Calling it again is a resume."""
    with ExperimentResults.claim(folder, prepare(request), request) as results, results.adding({}):
        pass


def test_an_edited_mapping_is_refused_and_an_edit_that_changes_nothing_is_not(tmp_path):
    request = request_for([corridor(tmp_path)], ["random"], repeats=4)
    play(request, tmp_path / "out", stop_after=2)
    folder = automatic_folder(prepare(request))
    write_files(tmp_path, {"corridor.txt": "# new\r\n" + CORRIDOR.replace("c > coin", "o > coin  # round")})
    write_files(tmp_path, {"corridor_lvl0.txt": "wwwwww\r\nwoAogw\r\nwwwwww\r\n"})
    assert play(request, tmp_path / "out").is_complete
    assert automatic_folder(prepare(request)) == folder
    write_files(tmp_path, {"corridor.txt": CORRIDOR.replace("c > coin", "c > goal")})
    write_files(tmp_path, {"corridor_lvl0.txt": "wwwwww\nwcAcgw\nwwwwww\n"})
    with pytest.raises(RollscopeError, match="level 0 of corridor"):
        play(request, tmp_path / "out")
    assert automatic_folder(prepare(request)) != folder


OTHERS = {
    "helper.py": "from pack import inner",
    "pack/__init__.py": "",
    "pack/inner.py": "from . import leaf\nfrom .deep.er import thing",
    "pack/leaf.py": "import helper",
    "pack/deep/er.py": "thing = 1",
    "pack/unused.py": "x = 1",
    "lone.py": "x = 1",
    "lib/far.py": "x = 1",
    "plays/a.py": "x = 1",
    "agent.json": "1",
    "table.npy": "1",
    "log.txt": "1",
    "data/q-zelda.csv": "1",
    "data/notes.txt": "1",
    "runs/experiment.json": "1",
    "runs/episodes.csv": "1",
}
HELPER = "helper.py pack/__init__.py pack/inner.py pack/leaf.py pack/deep/er.py"


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("import numpy, rollscope\nx = {'runs': f'{1}t'}", ""),
        ("class A:\n    def f(self):\n        import helper", HELPER),
        ("importlib.import_module('lone')", "lone.py"),
        ("importlib.import_module(f'plays.{name}')", "plays/a.py"),
        ("sys.path.append(str(HERE / 'lib'))\nimport far", "lib/far.py"),
        ("np.load(HERE / 'table.npy')", "table.npy"),
        ("np.load(f'{HERE}/table.npy')", "table.npy"),
        ("np.load(os.path.dirname(__file__) + '/table.npy')", "table.npy"),
        ("Path(__file__).with_suffix('.json').read_text()", "agent.json"),
        ("open(HERE / 'data' / f'q-{game.name}.csv')", "data/q-zelda.csv"),
        ("os.listdir(HERE / 'data'), 'runs'", "data/q-zelda.csv data/notes.txt"),
        ("LOG = HERE / 'log.txt'\nopen(LOG, 'a')", ""),
        ("(HERE / 'log.txt').write_text('x')", ""),
        ("T = 'table.npy'\ndef train():\n    np.save(T, 1)\nif __name__ == '__main__':\n    train()", "table.npy"),
        ("def load():\n    import lone\nclass A:\n    x = load()", "lone.py"),
        ("this is not Python (", ""),
    ],
)
def test_an_agent_depends_on_what_it_imports_and_names(tmp_path, monkeypatch, code, wanted):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "é [1]", OTHERS | {"agent.py": code})
    assert set(Attachment.of_file(tmp_path / "é [1]" / "agent.py", True).files) == {"agent.py", *wanted.split()}


def test_an_edit_beside_an_agent_is_refused_by_name_unless_it_changes_nothing(tmp_path):
    write_files(tmp_path, {"a.py": AGENT, "helper.py": "MOVE = open('move.txt').read()\n", "move.txt": "LEFT"})
    request = request_for([corridor(tmp_path)], [str(tmp_path / "a.py")])
    begin(request, tmp_path / "out")
    write_files(tmp_path, {"a.py": f"# mine\n{AGENT}".replace("\n", "\r\n"), "other.py": "x = 1", "notes.txt": "x"})
    begin(request, tmp_path / "out")
    for name, old, new in (("move.txt", "LEFT", "UP"), ("helper.py", "read()", "read(4)")):
        edit(tmp_path / name, old, new)
        with pytest.raises(RollscopeError, match=rf"has changed \({name}\)"):
            begin(request, tmp_path / "out")
        edit(tmp_path / name, new, old)


def test_an_agents_declared_settings_are_swept_and_the_weights_that_it_is_given_are_tied_to_it(tmp_path):
    code = AGENT.replace("class Agent:\n", "class Agent:\n    def __init__(self, horizon=3, weights=''): ...\n")
    write_files(tmp_path, {"a.py": code, "w.txt": "1"})
    request = request_for([corridor(tmp_path)], [f"{tmp_path / 'a.py'}:horizon=5,10:weights={tmp_path / 'w.txt'}"])
    assert prepare(request).swept_settings == ("horizon",)
    begin(request, tmp_path / "out")
    edit(tmp_path / "w.txt", "1", "2")
    with pytest.raises(RollscopeError, match=r"has changed \(the weights\)"):
        begin(request, tmp_path / "out")


def test_what_workers_are_sent_holds_no_path_object_which_another_system_could_not_load(tmp_path):
    write_files(tmp_path, {"a.py": AGENT, "helper.py": "MOVE = 'UP'"})
    experiment = prepare(request_for(["rapid-roll-easy"], [str(tmp_path / "a.py"), "fvi"]))
    assert b"pathlib" not in pickle.dumps(experiment)


def test_an_installed_agent_is_tied_to_its_modules(tmp_path, monkeypatch):
    listing = "[rollscope.controllers]\nseeker = seekers.agent:Agent\n"
    files = {
        "seekers-1.dist-info/entry_points.txt": listing,
        "seekers-1.dist-info/METADATA": "Name: seekers\nVersion: 1",
    }
    files |= {"seekers/__init__.py": "raise SystemExit", "seekers/agent.py": AGENT, "helper.py": "MOVE = 'UP'"}
    write_files(tmp_path / "site", files)
    monkeypatch.syspath_prepend(tmp_path / "site")
    request = request_for([corridor(tmp_path)], ["seeker"])
    experiment = prepare(request)
    begin(request, tmp_path / "out")
    edit(tmp_path / "site" / "helper.py", "UP", "LEFT")
    with pytest.raises(RollscopeError, match=r"has changed \(helper.py\)"):
        begin(request, tmp_path / "out")
    with pytest.raises(RollscopeError, match=r"helper\.py was changed during the run"):
        experiment.try_controllers()


def test_other_shipped_weights_are_refused(tmp_path, monkeypatch):
    request = request_for(["rapid-roll-easy"], ["fvi"])
    begin(request, tmp_path / "out")
    shutil.copy(assets.WEIGHTS / "fvi-rapid-roll-hard.safetensors", tmp_path / "fvi-rapid-roll-easy.safetensors")
    monkeypatch.setattr(assets, "WEIGHTS", tmp_path)
    with pytest.raises(RollscopeError, match="shipped weights for rapid-roll-easy"):
        begin(request, tmp_path / "out")


def test_shipped_weights_count_for_a_saved_copy_of_a_bundled_game(tmp_path, monkeypatch):
    for name in ("zelda.txt", "zelda_lvl0.txt"):
        shutil.copy(assets.GAMES / name, tmp_path)
    request = request_for([str(tmp_path / "zelda.txt")], ["dqn"])
    ship_weights(monkeypatch, tmp_path, "zelda", seed=0)
    begin(request, tmp_path / "out")
    ship_weights(monkeypatch, tmp_path, "zelda", seed=1)
    with pytest.raises(RollscopeError, match="shipped weights for zelda"):
        begin(request, tmp_path / "out")


def test_an_edit_in_the_middle_of_an_episode_does_not_mix_into_the_run(tmp_path, monkeypatch):
    def make(*arguments, **settings):
        write_files(tmp_path, {"helper.py": "MOVE = 'LEFT'"})
        return make_controller(*arguments, **settings)

    write_files(tmp_path, {"a.py": AGENT, "helper.py": "MOVE = 'RIGHT'"})
    monkeypatch.setattr("rollscope.app.experiments.experiment.make_controller", make)
    monkeypatch.setattr("rollscope.app.experiments.Experiment.try_controllers", lambda _: None)
    play(request_for([corridor(tmp_path)], [str(tmp_path / "a.py")], repeats=2), tmp_path / "out")
    assert [(row["status"], row["ticks"]) for row in rows_of(tmp_path / "out")] == [("win", "2")] * 2
    for row in rows_of(tmp_path / "out"):
        assert (row["iterations"], row["simulated_ticks"]) == ("", "")


def test_edited_data_stops_the_run_since_the_agent_could_open_the_original(tmp_path):
    write_files(tmp_path, {"a.py": AGENT, "helper.py": "MOVE = open('move.txt').read()", "move.txt": "UP"})
    request = request_for([corridor(tmp_path)], [str(tmp_path / "a.py")])
    with ExperimentResults.claim(tmp_path / "out", prepare(request), request) as results:
        write_files(tmp_path, {"move.txt": "LEFT"})
        with pytest.raises(RollscopeError, match=r"move\.txt was changed during the run"):
            list(run(results, InProcess()))
    assert results.played == 0


def test_results_of_0_2_0_are_reported_whole_and_an_edit_since_is_noticed(tmp_path, monkeypatch):
    shutil.copytree(HERE / "sample_0_2_0", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rollscope.app.experiments.results.VERSION", "9")
    monkeypatch.setattr("rollscope.app.experiments.report.VERSION", "9")
    source = json.loads(Path("experiment.json").read_text("utf-8"))["levels"][0]["source"]
    write_files(
        tmp_path, {"g.txt": source["rules"], "g_lvl0.txt": source["layout"], "a.py": AGENT, "helper.py": "MOVE = 0"}
    )
    os.utime("helper.py", (0, 0))
    request = request_for(["g.txt"], ["a.py"], repeats=1, iterations=1)
    report = make_report(ExperimentResults.read(tmp_path, prepare(request)))
    assert (report.summary.totals[0].wins, report.lead.endswith("Played by Rollscope 0.2.0.")) == (1, True)
    os.utime("helper.py", (2**31 - 1, 2**31 - 1))
    with pytest.raises(RollscopeError, match=r"helper\.py of a\.py is newer"):
        play(request, tmp_path)
    os.utime("helper.py", (0, 0))
    edit("g.txt", "t > apple", "t > trap")
    with pytest.raises(RollscopeError, match="level 0 of g"):
        play(request, tmp_path)


def test_training_is_tied_to_its_level_and_to_the_level_of_each_demonstration(tmp_path, monkeypatch):
    def begin_training():
        game, other = load_game(path), load_game(path, 1)
        decide = make_controller("random", other).decide
        shown = record_game(other, 0, decide, "scripted", tmp_path / "demos", max_ticks=1)
        next(Training(tmp_path / "out", {"dqn": Recipe(game, preset_settings(game), (shown,))}, [0], 9, 1).run(pool))

    path, pool = corridor(tmp_path), InProcess()
    monkeypatch.setattr(pool, "map", lambda *_: (None for _ in range(1)))
    begin_training()
    edit(path, "BasicGame", "BasicGame  # a comment")
    begin_training()
    edit(tmp_path / "corridor_lvl1.txt", "wgc", "wcg")
    with pytest.raises(RollscopeError, match="its demonstrated levels are not the same"):
        begin_training()
    edit(path, "c > coin", "c > goal")
    with pytest.raises(RollscopeError, match="its levels are not the same"):
        begin_training()


def test_the_traced_weights_are_tied_to_their_level(tmp_path, monkeypatch):
    path, pool = corridor(tmp_path / "gvgai", "survivezombies"), InProcess()
    monkeypatch.setattr(pool, "map", lambda *_: (None for _ in range(1)))
    arguments = tmp_path / "out", str(tmp_path / "gvgai"), Conditions(1, iterations=1)
    list(Honey(*arguments).run(pool))
    edit(path, "c > coin", "c > goal")
    with pytest.raises(RollscopeError, match="its levels are not the same"):
        Honey(*arguments)


def test_an_earlier_versions_batch_is_read_and_never_added_to(tmp_path, monkeypatch):
    def work(tasks, number):
        return {"value": tasks[number]}

    list(Batch(tmp_path, {"settings": {"rate": 1, "gone": 2}}, 2).run(work, [7, 8], InProcess(), ""))
    edit(tmp_path / "batch.json", '"format": 2', '"format": 1')
    earlier = batches.VERSION
    monkeypatch.setattr(batches, "VERSION", "9")
    batch = Batch(tmp_path, {"settings": {"rate": 1, "new": 3}, "levels": "x"}, 2)
    assert list(batch.run(work, [7, 8], InProcess(), "")) == []
    assert (batch.result(1)["value"], batch.earlier_version) == (8, earlier)
    with pytest.raises(RollscopeError, match="its settings"):
        Batch(tmp_path, {"settings": {"rate": 2}}, 2)
    (tmp_path / "1.npz").unlink()
    with pytest.raises(RollscopeError, match="began it, and this is 9"):
        list(batch.run(work, [7, 8], InProcess(), ""))
