import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal

from rollscope.controllers import make_controller
from rollscope.engine import RollscopeError, load_game
from rollscope.learners.dqn import Policy, Trainer, play_games, read_run
from rollscope.learners.dqn import trainer as trainer_module
from rollscope.learners.reports import evaluation_seeds
from rollscope.learners.run_files import lock_folder
from rollscope.learners.tensor_files import read_tensors, tensor_format, write_tensors
from support.dqn import everything, tiny_trainer, train

SAMPLE = Path(__file__).parent / "sample-run"


def demonstrate(trainer):
    trainer.demonstrate("shown", trainer.game.start(5), ["LEFT", "NIL", "RIGHT"] * 7)


@pytest.fixture
def run(tmp_path):
    with tiny_trainer(folder=tmp_path / "run") as trainer:
        train(trainer, 200)
    return tmp_path / "run"


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("game", "changes"),
    [("rapid-roll-hard", {"stack": 3}), ("rapid-roll-hard", {"backend": "torch"}), ("missilecommand", {})],
)
def test_n_steps_a_restart_and_n_more_equal_2n(tmp_path, game, changes):
    whole = tiny_trainer(game, **changes)
    demonstrate(whole)
    train(whole, 1200)
    with tiny_trainer(game, tmp_path, **changes) as trainer:
        demonstrate(trainer)
        train(trainer, 20)
    for steps in (600, 700, 1200):
        with Trainer.resume(tmp_path) as trainer:
            demonstrate(trainer)
            train(trainer, steps)
    assert everything(trainer) == everything(whole)
    assert_equal(Policy.load(tmp_path / "weights.safetensors", whole.game).weights, whole.best_policy.weights)


def test_a_stop_at_any_report_loses_nothing(tmp_path, monkeypatch):
    train(whole := tiny_trainer(), 400)
    monkeypatch.setattr(trainer_module, "REPORT_EVERY_S", 0)
    tiny_trainer(folder=tmp_path).close()
    phases = set()
    for count in (3, 90, 31, 8, 33, 12):
        with Trainer.resume(tmp_path) as trainer:
            phases.add([report for report, _ in zip(trainer.run(400), range(count), strict=False)][-1].phase)
    with Trainer.resume(tmp_path) as trainer:
        train(trainer, 400)
    assert {"evaluating", "training"} <= phases
    assert everything(trainer) == everything(whole)


def test_a_save_writes_only_new_frames_and_drops_overwritten_ones(run):
    first = set((run / "frames").iterdir())
    with Trainer.resume(run) as trainer:
        train(trainer, 300)
        trainer.save()
        assert first < set((run / "frames").iterdir())
        train(trainer, 800)
    assert len(list((run / "frames").iterdir())) == 1


def test_it_saves_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer_module, "SAVE_EVERY_S", 0)
    with tiny_trainer(folder=tmp_path) as trainer:
        train(trainer, 100)
        assert read_run(tmp_path).history[-1].steps == 100


@pytest.mark.parametrize("renames", [0, 1, 2])  # of the weights, the frames and the checkpoint
def test_a_kill_during_a_save_leaves_a_whole_checkpoint(run, monkeypatch, renames):
    class Killed(BaseException):
        pass

    replace, done = Path.replace, []

    def replace_until_killed(source, target):
        if len(done) == renames:
            raise Killed
        done.append(replace(source, target))

    trainer = Trainer.resume(run)
    train(trainer, 800)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", replace_until_killed)
        trainer.close()
    with Trainer.resume(run) as again:
        assert again.steps == 200
        train(again, 800)
    assert everything(again) == everything(trainer)
    assert len(list((run / "frames").iterdir())) == 1


def test_a_run_that_diverges_keeps_its_last_checkpoint(run):
    with pytest.raises(RollscopeError, match="diverged"), Trainer.resume(run) as trainer:
        trainer._training.learner.online[:] = float("nan")
        train(trainer, 400)
    with Trainer.resume(run) as trainer:
        assert train(trainer, 400).sample.loss > 0


def test_an_earlier_or_running_run_is_never_overwritten(run):
    before = (run / "weights.safetensors").read_bytes()
    with pytest.raises(RollscopeError, match="already holds a run"):
        tiny_trainer(folder=run)
    assert (run / "weights.safetensors").read_bytes() == before
    with Trainer.resume(run), pytest.raises(RollscopeError, match="in use"):
        Trainer.resume(run)


@pytest.mark.parametrize("pattern", ["checkpoint.*", "frames/*", "weights.*"])
@pytest.mark.parametrize("damage", ["cut", "flipped", "header", "empty", "gone"])
def test_a_damaged_file_is_refused_by_name(run, pattern, damage):
    file = next(run.glob(pattern))
    data = file.read_bytes()
    flipped, header = data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], data.replace(b"roll-hard", b"roll-herd")
    file.write_bytes({"cut": data[:-7], "flipped": flipped, "header": header}.get(damage, b""))
    if damage == "gone":
        file.unlink()
    with pytest.raises(RollscopeError, match=file.name):
        Policy.load(file, load_game("rapid-roll-hard")) if pattern == "weights.*" else Trainer.resume(run)
    lock_folder(run).release()  # the refusal left it unlocked


def test_files_of_another_game_kind_or_later_version_are_refused_by_name(run):
    easy, hard = load_game("rapid-roll-easy"), load_game("rapid-roll-hard")
    with pytest.raises(RollscopeError, match=r"checkpoint\.safetensors: .* made for rapid-roll-hard"):
        Trainer.resume(run, easy)
    with pytest.raises(RollscopeError, match=r"weights\.safetensors: .* made for rapid-roll-hard"):
        Policy.load(run / "weights.safetensors", easy)
    with pytest.raises(RollscopeError, match="holds a DQN checkpoint, not DQN weights"):
        Policy.load(run / "checkpoint.safetensors", hard)
    write_tensors(run / "later.safetensors", tensor_format("DQN weights", 3), hard, {"weight": np.zeros(1)}, {})
    with pytest.raises(RollscopeError, match=r"later\.safetensors: .* newer version"):
        Policy.load(run / "later.safetensors", hard)


def test_a_run_of_format_1_still_opens_and_goes_on(tmp_path):
    run = Path(shutil.copytree(SAMPLE, tmp_path / "run"))
    summary = read_run(run)
    assert (summary.game, summary.seed, summary.history[-1].steps) == ("rapid-roll-hard", 3, 200)
    stored = Policy.load(run / "weights.safetensors", load_game("rapid-roll-hard"))
    with Trainer.resume(run) as trainer:
        assert_equal(trainer.best_policy.weights, stored.weights)
        assert trainer.evaluations == summary.evaluations
        assert train(trainer, 400).demonstration_steps == 10


def test_a_run_of_format_2_still_opens_and_goes_on(tmp_path):
    run = Path(shutil.copytree(SAMPLE.with_name("sample-run-2"), tmp_path / "run"))
    with Trainer.resume(run) as trainer:
        assert (trainer.steps, trainer.best) == (200, read_run(run).best)
        assert train(trainer, 400).demonstration_steps == 10


def test_the_best_of_format_1_is_evaluated_again_so_that_later_weights_can_beat_it(tmp_path):
    run, game = Path(shutil.copytree(SAMPLE, tmp_path / "run")), load_game("rapid-roll-hard")
    arrays, facts = read_tensors(run / "checkpoint.safetensors", tensor_format("a DQN checkpoint", 1))
    facts["evaluations"][-1] |= {"wins": 2, "score": 1e6}
    facts["last_word"], arrays["last_word"] = facts["evaluations"][-1], arrays["best"]
    write_tensors(run / "checkpoint.safetensors", tensor_format("a DQN checkpoint", 1), game, arrays, facts)
    with Trainer.resume(run) as trainer:
        seeds = evaluation_seeds(trainer.settings.evaluation_games)
        assert trainer.best.score == play_games(game, trainer.best_policy, seeds).scores.mean()
    with Trainer.resume(run) as trainer:
        assert train(trainer, 4000).best.steps > 200
    assert read_run(run).best.score < 1e6
    assert_equal(Policy.load(run / "weights.safetensors", game).weights, trainer.best_policy.weights)


@pytest.mark.parametrize(
    ("kind", "values"),  # as release 0.2.0 gave them, one move into the game
    [
        ("vgdl", [-0.0085503, -0.0107925, -0.0030686, -0.0041099, -0.005436, -0.0017241]),
        ("conv", [-0.0101867, -0.0061245, -0.0003804, -0.0007759, -0.0058155, -0.0024883]),
    ],
)
def test_a_vgdl_run_of_format_1_plays_as_it_did_and_goes_on(tmp_path, kind, values):
    def values_played():
        controller = make_controller("dqn", game := load_game("zelda"), weights=str(tmp_path / "weights.safetensors"))
        (state := game.start(7)).step("DOWN")
        return controller.decide(state).values.values

    shutil.unpack_archive(SAMPLE.with_name(f"sample-run-1-{kind}.zip"), tmp_path)
    assert values_played() == pytest.approx(values, abs=2e-7)
    Trainer.resume(tmp_path).close()  # which writes it in the newest formats
    assert values_played() == pytest.approx(values, abs=2e-7)
    with Trainer.resume(tmp_path) as trainer:
        report = train(trainer, 240)
    assert (report.steps, report.updates, report.demonstration_steps) == (240, 5 + 25, 9)


def test_a_run_of_format_3_opens_with_its_levels_and_lessons_and_goes_on(tmp_path):
    shutil.unpack_archive(SAMPLE.with_name("sample-run-3.zip"), tmp_path)
    run = read_run(tmp_path)
    assert (len(run.levels), len(run.test_levels), run.teacher) == (2, 1, "planner")
    assert Policy.load(tmp_path / "weights.safetensors", load_game("zelda")).design.view == "pooled"
    with Trainer.resume(tmp_path) as trainer:
        assert trainer._training.curriculum.pool and len(trainer._training.teaching.memory)
        assert train(trainer, 400).steps == 400
