"""The tests keep a sample of every version of every stored format. Most are opened beside their code's other tests."""

import json
import pkgutil
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from safetensors import safe_open

from rollscope.app.cli import main
from rollscope.app.experiments.batches import Batch
from rollscope.engine.key_maps import KeyMap, stored_key_maps

TESTS = Path(__file__).parent
SAMPLES = {
    "app.editing.recovery:FORMAT": "backup-*.json",
    "app.experiments.folders:FORMAT": "batch.json",
    "app.experiments.plans:FORMAT": "experiment.json",
    "app.gui.preferences:FORMAT": "window-*.json",
    "app.training.correction_files:FORMAT": "corrections.json",
    "engine.key_maps:FORMAT": "keys-*.json",
    "engine.recording.manifest:FORMAT": "*.rollscope",
    "learners.demonstrations.storage:FORMAT": "*.rolldemo",
    "learners.dqn.checkpoint:CHECKPOINT_FORMAT": "checkpoint.safetensors",
    "learners.dqn.checkpoint:FRAMES_FORMAT": "*.replay.safetensors",
    "learners.dqn.policy:WEIGHTS_FORMAT": "sample-run*/weights.safetensors",
    "learners.fvi.runs:FORMAT": "fvi.json",
    "learners.fvi.weights:FORMAT": "fvi-*/weights.safetensors",
}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    for archive in TESTS.rglob("*.zip"):
        shutil.unpack_archive(archive, folder / archive.stem)
    return folder


def heading(path):
    if path.suffix == ".safetensors":
        with safe_open(path, "numpy") as file:
            return json.loads(file.metadata()["rollscope"])
    text = (zipfile.Path(path, "recording.json") if path.suffix == ".rollscope" else path).read_text("utf-8")
    return json.JSONDecoder().raw_decode(text)[0]


def test_every_format_is_listed():
    found = {
        f"{'.'.join(file.relative_to(TESTS.parent).with_suffix('').parts)}:{name}"
        for layer in ("app", "controllers", "engine", "learners")
        for file in (TESTS.parent / layer).rglob("*.py")
        for name in re.findall(r"^(\w+) = (?:FileFormat|tensor_format)\(", file.read_text("utf-8"), re.MULTILINE)
    }
    assert found == set(SAMPLES)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_version_has_a_sample(name, unpacked):
    kind = pkgutil.resolve_name(f"rollscope.{name}")
    files = [*TESTS.rglob(SAMPLES[name]), *unpacked.rglob(SAMPLES[name])]
    assert {kind.version_of(heading(file)) for file in files} == set(range(1, kind.version + 1))


@pytest.mark.parametrize("version", [1, 2])
def test_a_reproduction_and_its_batch_open(version, tmp_path, capsys):
    shutil.copytree(TESTS / "app" / "experiments" / f"sample_batch_{version}", tmp_path, dirs_exist_ok=True)
    batch = Batch(tmp_path, {"steps": 5}, 2)
    assert [batch.result(number)["value"] for number in range(2)] == [7, 8]
    assert main(["reproduce", "rapid-roll", "--out", str(tmp_path), "--show"]) == 1
    assert "it reproduces rollout-bias" in " ".join(capsys.readouterr().err.split())


def test_key_maps_open(data_folder):
    shutil.copy(TESTS / "engine" / "keys-1.json", data_folder / "keys.json")
    keys = KeyMap(stored_key_maps()["gym:CartPole-v1"])
    assert [keys.action(down) for down in (["Left"], ["A", "Space"], [])] == ["0", "0", "1"]
