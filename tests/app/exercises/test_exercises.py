import shutil
from pathlib import Path

import pytest

from rollscope.app import cli
from rollscope.app.exercises import EXERCISES, check_file

SOLUTIONS = Path(__file__).with_name("solutions")


def solution(name, folder):
    """With the starter beside it."""
    assert cli.main(["exercise", "start", name, str(folder)]) == 0
    return Path(shutil.copy(SOLUTIONS / EXERCISES[name].file_name.replace(".py", "_solved.py"), folder))


@pytest.mark.parametrize("name", EXERCISES)
def test_the_starter_plays_but_fails_its_check_and_a_solution_passes(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    solved = solution(name, tmp_path)
    assert cli.main(["exercise", "check", name]) == 1
    printed = capsys.readouterr().out
    assert "FAILED" in printed and "A is the avatar" in printed, printed
    assert cli.main(["exercise", "check", name, solved.name]) == 0, capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "right", "wrong", "check"),
    [
        ("look-ahead", "DISCOUNT * max", "max", "beside it"),
        ("uct", "math.log(node.visits)", "node.visits", "most of its time"),
    ],
)
def test_a_usual_mistake_is_caught_by_the_check_for_it(name, right, wrong, check, tmp_path):
    solved = solution(name, tmp_path)
    solved.write_text(solved.read_text().replace(right, wrong))
    *_, last = check_file(EXERCISES[name], solved)
    assert check in last.title and last.failure


def test_a_students_work_is_never_replaced_and_a_folder_gets_a_line_for_each(tmp_path, capsys):
    (tmp_path / "uct.py").write_text("def (")
    assert cli.main(["exercise", "start", "uct", str(tmp_path)]) == 1
    assert (tmp_path / "uct.py").read_text() == "def ("
    assert cli.main(["exercise", "check", "uct", str(tmp_path)]) == 1
    assert "0 of 7  uct.py  uct.py is not valid Python" in capsys.readouterr().out
