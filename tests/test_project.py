"""The project as a whole: who may import what, what ships, and that the docs are true."""

import ast
import graphlib
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from rollscope.engine import load_game
from rollscope.engine.vgdl.language.reference import reference_page

ROOT = Path(__file__).parents[1]
LAYERS = ["assets", "engine", "learners", "controllers", "app"]
SOURCES = {file for layer in LAYERS for file in (ROOT / layer).rglob("*.py")}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def imports(file, for_types=True):
    """Absolute names, with the project's own as `engine.vgdl` and so on."""
    tree = ast.parse(file.read_text("utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING" and not for_types:
            node.body = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = file.relative_to(ROOT).parts[: -node.level] if node.level else ()
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_towards_the_engine_and_only_the_window_knows_qt(layer):
    for file in (ROOT / layer).rglob("*.py"):
        used = {name.partition(".")[0] for name in imports(file)}
        assert not used & {"rollscope", *LAYERS[LAYERS.index(layer) + 1 :]}, file
        assert not used & {"PySide6", "pyqtgraph"} or file.is_relative_to(ROOT / "app" / "gui"), file
        assert "pygame" not in used or file.is_relative_to(ROOT / "engine" / "drawing"), file


def module_of(name):
    """The project's file that an imported name comes from."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        for file in (ROOT.joinpath(*parts[:length], "__init__.py"), ROOT.joinpath(*parts[:length]).with_suffix(".py")):
            if file in SOURCES:
                return file
    return None


@pytest.mark.parametrize(("folder", "for_types"), [("", False), ("app/gui", True)])
def test_no_modules_import_each_other_in_a_circle(folder, for_types):
    """Imports inside functions count. In the window, so do those that only annotations use."""
    graph = {
        file: set(map(module_of, imports(file, for_types))) - {None, file}
        for file in SOURCES
        if file.is_relative_to(ROOT / folder)
    }
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(file.relative_to(ROOT).as_posix() for file in reversed(error.args[1])))


def test_no_two_classes_share_a_name():
    files_by_name = {}
    for file in sorted(SOURCES):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                files_by_name.setdefault(node.name, []).append(file.relative_to(ROOT).as_posix())
    assert {name: files for name, files in files_by_name.items() if len(files) > 1} == {}


def test_searching_and_the_commands_without_a_window_import_neither_qt_nor_torch():
    program = """
import sys
from rollscope.app.commands import check, eval, reproduce, train
from rollscope.controllers import make_controller
from rollscope.engine import load_game
game = load_game("zelda")
make_controller("mcts-q", game, iterations=5).decide(game.start())
print(sorted({"PySide6", "torch"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_the_wheel_holds_every_file_and_runs_from_another_folder(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for layer in (*LAYERS, "docs"):
        shutil.copytree(ROOT / layer, source / layer, ignore=shutil.ignore_patterns("__pycache__"))
    shipped = {f"rollscope/{file.relative_to(source).as_posix()}" for file in source.rglob("*") if file.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    subprocess.run([sys.executable, "-c", build, tmp_path], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert shipped <= set(wheel.namelist())
        wheel.extractall(site)
    program = """
from rollscope.controllers import make_controller
from rollscope.engine import drawing, load_game
game = load_game("rapid-roll-easy")
make_controller("fvi", game).decide(game.start())
drawing.Renderer(load_game("zelda")).draw(load_game("zelda").start())
from rollscope.app import manual
assert manual.manual_pages()[0].path.parent.parent == manual.Path(drawing.__file__).parents[2]
print(drawing.__file__)
"""
    environment = os.environ | {"PYTHONPATH": str(site)}
    assert str(site) in subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True
    )


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def test_the_reference_page_is_current():
    assert (ROOT / "docs" / "vgdl-reference.md").read_text("utf-8") == reference_page()


def test_the_manuals_game_is_clean_and_scores(tmp_path):
    (tmp_path / "orchard.txt").write_text(blocks("vgdl.md", "vgdl")[0])
    (tmp_path / "orchard_lvl0.txt").write_text(blocks("vgdl.md", "level")[0])
    state = load_game(tmp_path / "orchard.txt").start()
    for _ in range(3):
        state.step("RIGHT")
    assert (state.game.warnings, state.score) == ((), 1)


def test_the_library_example_plays_to_the_end(capsys):
    exec(blocks("library.md", "python")[0], {})
    assert capsys.readouterr().out.split()[0] in ("win", "loss")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
