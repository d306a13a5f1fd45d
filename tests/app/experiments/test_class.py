"""A folder of students' agents."""

import contextlib
import html
import math
import random
import re
import sys
from pathlib import Path

import pytest

from rollscope.app import cli
from rollscope.app.experiments import ExperimentResults, episodes, failures, prepare, read_request
from rollscope.app.experiments.episodes import Outcome
from rollscope.app.experiments.failures import FailureMemory
from rollscope.app.experiments.leaderboard import LeaderboardRow, ranked
from rollscope.app.experiments.report import write_report
from rollscope.app.experiments.student_pages import folder_name, worst_episode
from rollscope.app.experiments.submissions import find_submissions
from rollscope.controllers import AgentError, AgentTimeout
from rollscope.engine import RollscopeError
from rollscope.engine.recording import load_recording
from support.experiments import InProcess, corridor, play, request_for, rows_of, write_files


def agent(body, top=""):
    return f"{top}\nclass Agent:\n    def decide(self, state):\n        {body}\n"


RIGHT = agent("return 'RIGHT'")


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.figures.draw_summary", lambda *_: [])
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())


def test_agents_are_told_from_helpers_and_litter(tmp_path):
    entered = {
        "Ana María.PY": "\ufeff" + RIGHT.replace("\n", "\r\n"),
        "base.py": agent("return helper.MOVE", "import helper\nfrom lib import tools"),
        "bo/agent.py": "from search import Search\nclass Mine(Search):\n    depth = 3",
        "broken.py": "def (",
        "cy/src/my_agent.py": "class Agent:\n    def Decide(self, state): ...",
        "di/tuned.py": "from rollscope.controllers.mcts import Mcts\nclass Tuned(Mcts): ...",
        "empty.py": "",
        "extends.py": "import base, broken\nclass Mine(base.Agent): ...",
        "group/one.py": RIGHT,
        "group/two.py": "def (",
    }
    others = {
        "helper.py": "from typing import NamedTuple\nclass Node(NamedTuple): ...\nMOVE = 'UP'",
        "lib/tools.py": "x = 1",
        "bo/search.py": RIGHT.replace("Agent", "Search"),
        "bo/test_agent.py": "import agent",
        "cy/a_plot.py": "x = 1",
        "di/.venv/lib/six.py": RIGHT,
        "di/env/pyvenv.cfg": "",
        "di/env/lib/six.py": RIGHT,
        "__MACOSX/._base.py": "\0",
        "._base.py": "\0",
        ".ipynb_checkpoints/base.py": RIGHT,
        "out/experiment.json": "{}",
        "ed/report.pdf": "x",
        "flo.zip": "x",
    }
    write_files(tmp_path, entered | others)
    found = find_submissions(tmp_path)
    assert (list(found.agents), found.left_out) == (list(entered), ["ed", "flo.zip"])
    with pytest.raises(RollscopeError, match="holds no agent"):
        find_submissions(tmp_path / "ed")


def test_a_folders_settings_go_to_each_agent_and_a_file_can_name_the_folder(tmp_path):
    write_files(tmp_path, {"a/x.py": RIGHT, "a/y.py": "def (", "b/x.py": RIGHT})
    (tmp_path / "plan.toml").write_text('games = "zelda"\ncontrollers = ["a:timeout_s=2", "b", "random"]')
    entrants = prepare(read_request(tmp_path / "plan.toml")).entrants
    assert [(each.label, each.settings.get("timeout_s"), bool(each.error)) for each in entrants] == [
        ("x.py", 2, False),
        ("y.py", None, True),
        ("b/x.py", 10, False),
        ("random", None, False),
    ]
    with pytest.raises(RollscopeError, match="Did you mean 'timeout_s'"):
        prepare(request_for(["zelda"], [f"{tmp_path / 'a'}:timeot_s=2"]))


def test_broken_submissions_are_rows_and_each_student_gets_a_page(tmp_path, capfd, monkeypatch):
    @contextlib.contextmanager
    def opened(entrant, *arguments, opened=episodes.opened):
        """Only the one that hangs has a short limit, which a busy machine could make any other overrun."""
        with opened(entrant, *arguments) as controller:
            if entrant.label == "hangs.py":
                controller.configure(timeout_s=0.2)
            yield controller

    monkeypatch.setattr(episodes, "opened", opened)
    monkeypatch.setattr(failures, "SHORT_TIMEOUT_S", 0.05)
    odd = "=Zoë & co.py" if sys.platform == "win32" else "=<b>Zoë & co.py"
    files = {
        "winner.py": agent("return print('chatter') or {'action': 'RIGHT', 'iterations': 2**62}"),
        odd: agent("return 'LEFT' if state.tick < 1 else open('<i>x')"),
        "syntax.py": "class Agent\n",
        "quits.py": agent("pass", f"import sys\nopen({str(tmp_path / 'imports')!r}, 'a').write('x')\nsys.exit(3)"),
        "hangs.py": agent("time.sleep(999)", "import time"),
    }
    write_files(tmp_path / "class", files)
    out, command = tmp_path / "out", ["eval", "--games", corridor(tmp_path), "--repeats", "2", "--iterations", "5"]
    command += ["--controllers", f"{tmp_path / 'class'}:timeout_s=120", "random", "--out", str(out)]
    assert cli.main(command) == 0
    printed = "".join(capfd.readouterr())
    assert "Leaderboard" in printed and "chatter" not in printed
    board = {row["controller"].lstrip("'"): row for row in rows_of(out, "leaderboard.csv")}
    assert {name: row["crashes"] for name, row in board.items()} == dict.fromkeys(files, "2") | {
        "winner.py": "0",
        "random": "0",
    }
    assert (board[odd]["controller"], board[odd]["rank"], board["winner.py"]["wins"]) == (f"'{odd}", "3", "2")
    errors = {"syntax.py": "not valid Python", "quits.py": "SystemExit", "hangs.py": "did not answer in time"}
    assert all(text in board[name]["error"] for name, text in errors.items())
    assert (tmp_path / "imports").read_text() == "x"
    assert len({row["error"] for row in rows_of(out) if row["controller"] == "hangs.py"}) == 1

    page = (out / "leaderboard.html").read_text("utf-8")
    assert len(re.findall('href="students/', page)) == len(list(out.glob("students/*/index.html"))) == 5
    own = out / "students" / folder_name(odd)
    text = (own / "index.html").read_text("utf-8")
    assert not re.search("<b>|<i>", page + text)
    assert "line 4, in decide" in text and "<i>x" in html.unescape(text)
    assert "winner" not in text and str(tmp_path) not in text
    assert load_recording(own / "worst-game.rollscope").branch.ticks == 1

    write_files(tmp_path / "class", {"late.py": "def ("})
    assert cli.main(command) == 0
    assert "Resuming after 12 of 14" in capfd.readouterr().err


def test_after_a_hang_the_wait_is_short_but_allows_for_a_slow_agent():
    memory = FailureMemory()
    memory.note_moves(5, "a.py raised ValueError")
    assert memory.timeout_s(10) == 10
    memory.note_moves(5, "a.py did not answer within 10 s, and was stopped. If it needs longer")
    assert (memory.timeout_s(10), memory.timeout_s(0.5)) == (1, 0.5)
    memory.note_moves(2000, "")
    assert memory.timeout_s(10) == 6


def test_a_failure_to_load_is_remembered_only_as_widely_as_it_is_known():
    memory, in_init = FailureMemory(), 'File "a.py", line 3, in __init__'
    memory.note_load_failure("zelda", AgentError("raised", in_init))
    memory.check_loadable("zelda")
    memory.note_load_failure("zelda", AgentTimeout("hung", in_init))
    memory.check_loadable("frogs")
    with pytest.raises(AgentTimeout):
        memory.check_loadable("zelda")
    memory.note_load_failure("frogs", AgentTimeout("hung", in_init))
    with pytest.raises(AgentTimeout):
        memory.check_loadable("aliens")


def test_a_winner_is_never_level_with_a_crasher():
    rng = random.Random(0)
    standings = []
    for number in range(200):
        wins = rng.randint(0, 3)
        crashes = rng.randint(0, 3 - wins)
        score = math.nan if crashes == 3 else rng.choice([0.0, 0.5, 1.0])
        standings.append(LeaderboardRow(str(number), wins, 3, crashes, 0, score, score))
    board = ranked(standings)
    keys = [(-each.wins, each.crashes, -1 if math.isnan(each.score) else -each.score) for each in board]
    assert keys == sorted(keys)
    assert [each.rank for each in board] == [keys.index(key) + 1 for key in keys]


def test_scores_count_alike_in_every_game_and_the_worst_game_is_judged_against_the_class(tmp_path):
    request = request_for(
        [corridor(tmp_path, "rich"), corridor(tmp_path, "a"), corridor(tmp_path, "b")],
        ["random:label=x", "random:label=y"],
        repeats=1,
    )
    with ExperimentResults.claim(tmp_path, prepare(request), request) as results, results.adding({}) as add:
        for number, score in enumerate([1000, 900, 1, 2, 1, 2]):
            add(Outcome(number, "loss", score, 1, actions="5"))
    assert [(each.controller, round(each.relative_score, 2)) for each in write_report(results).standings] == [
        ("y", 0.67),
        ("x", 0.33),
    ]
    assert [worst_episode(results, column) for column in (0, 1)] == [2, 1]


def test_more_than_ten_controllers_get_the_leaderboard_in_place_of_formula_1(tmp_path):
    report = write_report(
        play(request_for([corridor(tmp_path)], [f"random:label={n}" for n in range(11)], repeats=1), tmp_path)
    )
    assert [table.title for table in report.tables][:2] == ["Results", "Leaderboard"]


def test_any_label_gives_a_plain_folder_of_its_own():
    labels = ["../../x.py", "..\\x.py", "x.py", "X.py", "con.py", "李.py", "...", "é" * 300, "a/b.py", "a-b.py"]
    names = [folder_name(label) for label in labels]
    assert len({name.casefold() for name in names}) == len(labels)
    assert all(re.fullmatch(r"[\w-]{9,50}", name) and Path(name).name == name for name in names)
