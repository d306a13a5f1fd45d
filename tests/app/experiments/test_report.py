import json
import re
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image
from rich.console import Console

from rollscope.app.experiments import ExperimentResults, prepare
from rollscope.app.experiments.documents import TextTable, latex, markdown
from rollscope.app.experiments.episodes import Outcome
from rollscope.app.experiments.figures import drawing
from rollscope.app.experiments.pace import TimeEstimator
from rollscope.app.experiments.report import make_report, write_report
from rollscope.app.experiments.results import CRASH, FIGURES, LOSS, WIN
from rollscope.app.experiments.summary import compare, summarise
from rollscope.engine import RollscopeError
from support.experiments import corridor, play, request_for, rows_of

AWKWARD = r"=[red]$\frac$ <b>50%_&|"


def invented(games, **columns):
    """An experiment in which each controller has these (status, score) on every game."""
    controllers = [f"random:label={name}" for name in columns]
    experiment = prepare(request_for(games, controllers, repeats=len(next(iter(columns.values())))))
    cube = np.zeros(experiment.shape, FIGURES)
    for column, episodes in enumerate(columns.values()):
        for field, values in zip(("status", "score"), zip(*episodes, strict=True), strict=True):
            cube[field][:, :, column] = np.array(values)[:, None]
    return experiment, cube


def test_comparisons_pair_by_seed_and_are_corrected_for_their_number():
    strong = [(WIN, 10 + n) for n in range(8)] + [(CRASH, np.nan), (0, 0)]
    weak = [(LOSS, 9 + n) for n in range(8)] + [(LOSS, 0), (WIN, 99)]
    wins, score = compare(*invented(["zelda"], strong=strong, weak=weak))
    assert (wins.pairs, wins.difference.value, wins.p, wins.corrected_p) == pytest.approx((9, 8 / 9, 2 / 256, 4 / 256))
    assert (score.pairs, score.difference.value, score.p) == pytest.approx((8, 1, 2 / 256))
    overall, *by_game = compare(*invented(["zelda", "frogs"], strong=strong, weak=weak))
    assert (overall.game, overall.pairs, overall.corrected_p) == (None, 18, pytest.approx(2 / 2**16))
    assert [each.corrected_p for each in by_game] == pytest.approx([8 / 256] * 4)


def test_the_ranking_goes_by_wins_then_score_and_gives_nothing_for_crashes():
    summary = summarise(
        *invented(
            ["zelda", "frogs"],
            rich=[(LOSS, 90), (LOSS, 90)],
            winner=[(WIN, 1), (LOSS, 0)],
            poor=[(LOSS, -5), (LOSS, 0)],
            broken=[(CRASH, np.nan)] * 2,
        )
    )
    assert summary.total_points == [36, 50, 30, 0]


def test_names_stay_text_in_every_file_and_no_file_replaces_a_users_own(tmp_path):
    request = request_for([corridor(tmp_path, "-a$b$_#1")], ["random", f"mcts:label={AWKWARD}"], repeats=3)
    report = write_report(play(request, tmp_path))
    for name in ("episodes.csv", "summary.csv"):
        assert {(row["game"], row["controller"]) for row in rows_of(tmp_path, name)} == {
            ("'-a$b$_#1", "random"),
            ("'-a$b$_#1", f"'{AWKWARD}"),
        }
    assert {row["second"] for row in rows_of(tmp_path, "comparisons.csv")} == {f"'{AWKWARD}"}
    assert r"| -a\$b\$\_\#1 | =\[red\]\$\\frac\$ \<b\>50%\_\&\| | 3 |" in (tmp_path / "report.md").read_text("utf-8")
    assert r"-a\$b\$\_\#1 & ={[}red{]}\$\textbackslash{}frac\$ \textless{}b\textgreater{}50\%\_\&\textbar{} & 3 &" in (
        tmp_path / "tables.tex"
    ).read_text("utf-8")
    console = Console(width=200, record=True)
    console.print(report.tables[0].for_terminal())
    assert AWKWARD in console.export_text()
    for name in ("win-rates.png", "scores.png"):
        assert np.asarray(Image.open(tmp_path / name).convert("L")).min() < 50
    (sitting,) = json.loads((tmp_path / "experiment.json").read_text())["sittings"]
    assert sitting["cores"] >= 1
    assert {"rollscope", "python", "numba"} <= sitting["versions"].keys()

    assert (tmp_path / "scores.pdf").read_bytes().startswith(b"%PDF")
    assert AWKWARD in ElementTree.parse(tmp_path / "win-rates.svg").getroot().itertext()

    for name in {path.name for path in tmp_path.glob("[!.-]*")}:  # all that was written: none may replace a user's file
        mine = tmp_path / f"with {name}" / name
        mine.parent.mkdir()
        mine.write_text("mine")
        with pytest.raises(RollscopeError, match=name):
            play(request, mine.parent)
        assert mine.read_text() == "mine"


def test_a_figure_takes_any_script_from_an_installed_font_or_spells_it_out(tmp_path, monkeypatch):
    def draw(name):
        with drawing(tmp_path / f"{name}.png", 3, 1.5) as figure:
            figure.add_subplot().set_yticks([0], ["李 Zoë"])
        return figure.axes[0].get_yticklabels()[0]

    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: list(map(str, tmp_path.glob("*.ttf"))))
    assert draw("bare").get_text() == "[674E] Zoë"
    assert "李 Zoë" in (tmp_path / "bare.svg").read_text("utf-8")

    pen, font = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0)), pen.lineTo((500, 900)), pen.lineTo((900, 0)), pen.closePath()
    font.setupGlyphOrder([".notdef", "li"])
    font.setupCharacterMap({ord("李"): "li"})
    font.setupGlyf(dict.fromkeys([".notdef", "li"], pen.glyph()))
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "li"], (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Test Han", "styleName": "Regular", "psName": "TestHan"})
    font.setupOS2(), font.setupPost(), font.save(tmp_path / "han.ttf")
    label = draw("full")
    assert (label.get_text(), "Test Han" in label.get_fontfamily()) == ("李 Zoë", True)
    assert b"TestHan" in (tmp_path / "full.pdf").read_bytes()


@pytest.mark.parametrize(
    ("shares", "warning"),
    [
        ([0.99] * 10, ""),
        ([0.5] * 10, "mcts had 50%"),
        ([1.0] * 8 + [0.5] * 2, "mcts had 90%"),
        ([1.0] * 19 + [0.5], ""),
        ([None] * 3, ""),
    ],
)
def test_the_report_says_when_searches_did_not_have_their_cores(tmp_path, shares, warning):
    request = request_for([corridor(tmp_path)], ["mcts"], repeats=len(shares), budget_ms=40)
    with ExperimentResults.claim(tmp_path, prepare(request), request) as results, results.adding({}) as add:
        for number, share in enumerate(shares):
            add(Outcome(number, "win", 6, 2, seconds=1.0, actions="33", cpu_share=share))
    lead = make_report(ExperimentResults.read(tmp_path)).lead
    assert warning in lead and ("unfair" in lead) == bool(warning)


def test_a_timed_search_notes_its_share_of_a_core_and_no_other_controller_does(tmp_path, monkeypatch):
    monkeypatch.setattr("time.thread_time", lambda: time.perf_counter() / 2)
    play(request_for([corridor(tmp_path)], ["mcts", "mcts:iterations=2", "random"], repeats=1, budget_ms=5), tmp_path)
    timed, *others = (row["cpu_share"] for row in rows_of(tmp_path))
    assert (0 < float(timed) < 0.8, others) == (True, ["", ""])


def test_control_characters_and_ligatures_cannot_change_a_table():
    assert markdown("a\nb\x1b[2J") == r"a b \[2J"
    assert latex("a--b\n\n^^5c") == r"a-{}-b  \textasciicircum{}\textasciicircum{}5c"
    assert latex("α≤Ω") == r"$\alpha$$\leq$$\Omega$"


def test_a_long_table_runs_on_into_further_floats_with_every_row_once():
    text = TextTable("Scores", ["Game"], [[f"game{number}"] for number in range(90)]).as_latex()
    assert (text.count(r"\begin{table*}"), text.count("Scores, continued.")) == (3, 2)
    assert re.findall(r"game(\d+)", text) == [str(number) for number in range(90)]


def test_time_left_comes_from_this_run_alone(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.perf_counter", lambda: now[0])
    pace = TimeEstimator("Playing", 50, 100)
    assert pace.at(50).time_left == ""
    now[0] = 20.0
    assert pace.at(60).time_left == "about 1 min 20 s left"
