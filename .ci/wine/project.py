"""What `.ci/windows` takes from pyproject.toml.

python project.py requirements    print what to install
python project.py link FOLDER     make the checkout importable from FOLDER, as an editable install would
"""

import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

LINTERS = {"pyright", "ruff"}
FOR_WINE = [
    "PySide6-Essentials==6.7.0",  # later releases need icuuc.dll
    "safetensors==0.4.2",  # later releases need bcryptprimitives.dll
    "torch==2.13.0",
]


def print_requirements() -> None:
    needed = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]
    print(*(line for line in needed if re.split(r"[^\w.-]", line)[0] not in LINTERS), *FOR_WINE, sep="\n")


def link(folder: Path) -> None:
    package = folder / PROJECT["name"]
    if not package.is_symlink():
        package.symlink_to(ROOT)
    metadata = folder / f"{PROJECT['name']}.dist-info" / "METADATA"
    metadata.parent.mkdir(exist_ok=True)
    metadata.write_text(f"Metadata-Version: 2.1\nName: {PROJECT['name']}\nVersion: {PROJECT['version']}\n")


if __name__ == "__main__":
    if sys.argv[1] == "link":
        link(Path(sys.argv[2]))
    else:
        print_requirements()
