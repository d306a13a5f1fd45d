import pytest
from PySide6.QtCore import QPoint, Qt

from rollscope.app.experiments import read_request
from rollscope.app.gui import theme
from rollscope.app.gui.experiments.charts import round_ticks
from rollscope.app.gui.widgets.basics import Button
from rollscope.app.gui.widgets.export import picture_of
from support.duels import duel_file
from support.experiments import InProcess, corridor, hold_open, play, request_for, rows_of, write_files

LONG = 300_000


@pytest.fixture
def tab(workbench, monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.figures.draw_summary", lambda *_: [])
    return workbench.show_tab("Experiments")


def click(qtbot, table, row, column):
    index = table.model.index(row, column)
    table.view.scrollTo(index)
    qtbot.mouseClick(table.view.viewport(), Qt.MouseButton.LeftButton, pos=table.view.visualRect(index).center())


def test_the_table_fills_while_it_runs_and_stop_keeps_what_has_ended(qtbot, tab, tmp_path, data_folder):
    tab.form.set_request(request_for([corridor(tmp_path)], ["random", "mcts"], repeats=100_000))
    tab.form.jobs.setValue(1)
    qtbot.mouseClick(tab.run_button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: tab.view.episodes.model.rowCount() >= 2, timeout=LONG)
    assert "%" in tab.view.grid.model.index(0, 2).data()
    assert "of 200,000" in tab.status.text()
    assert not tab.form.isEnabled()
    qtbot.mouseClick(tab.stop_button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(tab.run_button.isEnabled, timeout=LONG)
    (folder,) = (data_folder / "experiments").iterdir()
    assert len(rows_of(folder)) == tab.view.episodes.model.rowCount()
    assert not tab.banner.text


def test_a_round_robin_shows_ratings_a_cross_table_and_both_sides_of_each_match(qtbot, tab, tmp_path):
    play(request_for([duel_file(tmp_path)], ["random", "mcts"], repeats=2), tmp_path / "out")
    tab.open_results(tmp_path / "out")
    qtbot.waitUntil(lambda: tab.view.episodes.model.rowCount() == 8, timeout=LONG)
    header, rows = tab.view.leaderboard.model.rows()
    assert tab.view.leaderboard.isVisible() and (header[2], rows[0][1]) == ("Rating (95%)", "mcts")
    assert tab.view.cross_table.model.rows()[1] == [("1", "mcts", "", "3–0–1–0"), ("2", "random", "0–3–1–0", "")]
    click(qtbot, tab.view.leaderboard, 0, 1)
    assert [row[2:6] for row in tab.view.episodes.model.rows()[1]] == [
        ("mcts", player, "random", "win") for player in "0101"
    ]


def test_results_from_the_command_line_open_resume_and_replay(qtbot, workbench, tab, tmp_path, monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())
    request = request_for(
        [corridor(tmp_path), "sokoban"], ["random", "mcts:depth=3:label=<b>x</b>"], repeats=3, iterations=1
    )
    play(request, tmp_path / "out", stop_after=5)
    tab.open_results(tmp_path / "out")
    qtbot.waitUntil(lambda: tab.view.episodes.model.rowCount() == 5, timeout=LONG)
    tab.start()
    qtbot.waitUntil(tab.run_button.isEnabled, timeout=LONG)
    assert tab.view.episodes.model.rowCount() == len(rows_of(tmp_path / "out")) == 12
    assert "&lt;b&gt;" in tab.view.grid.model.headerData(2, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)

    click(qtbot, tab.view.grid, 0, 2)
    assert tab.view.episodes.model.numbers.tolist() == [1, 5, 9]
    click(qtbot, tab.view.episodes, 2, 0)
    row = rows_of(tmp_path / "out")[9]

    def replayed():
        history = workbench.session.snapshot.history
        return history is not None and history.seed == int(row["seed"])

    qtbot.waitUntil(replayed, timeout=LONG)
    end = workbench.session.snapshot.history.branch
    assert (end.status, str(end.score), str(end.ticks)) == (row["status"], row["score"], row["ticks"])
    assert workbench.current_tab() is workbench.tab("Play")


def test_results_that_name_a_setting_which_has_since_gone_still_open(qtbot, tab, tmp_path):
    play(request_for([corridor(tmp_path)], ["planner:targets=false"], repeats=2, iterations=5), tmp_path / "out")
    record = tmp_path / "out" / "experiment.json"
    record.write_text(record.read_text().replace("targets", "room"))
    tab.open_results(tmp_path / "out")
    qtbot.waitUntil(lambda: tab.view.episodes.model.rowCount() == 2, timeout=LONG)
    assert [str(choice) for choice in tab.form.request().controllers] == ["planner:room=false"]


def test_a_mistake_is_shown_and_the_form_stays_usable(qtbot, tab):
    tab.form.controllers.add("mcts:dept=3")
    tab.start()
    qtbot.waitUntil(tab.run_button.isEnabled, timeout=LONG)
    assert "Did you mean 'depth'" in tab.banner.text


def test_a_file_fills_the_form_without_running_its_agent(tab, tmp_path):
    (tmp_path / "a b.py").write_text("open(__file__ + '.ran', 'w')")
    (tmp_path / "plan.toml").write_text(
        'games = ["zelda", "my game.txt"]\nlevels = [1, "a level, new.txt"]\nbudget_ms = 5\n'
        'controllers = ["a b.py:timeout_s=3", "mcts:depth=4,5"]'
    )
    tab.load(tmp_path / "plan.toml")
    assert tab.form.request() == read_request(tmp_path / "plan.toml")
    assert "runs its code" in tab.banner.text
    assert not list(tmp_path.glob("*.ran"))


def test_an_open_file_is_named_and_is_written_once_it_is_closed(qtbot, tab, tmp_path, monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())
    request = request_for([corridor(tmp_path)], ["random"], repeats=4)
    play(request, tmp_path / "out", stop_after=1)
    held = hold_open(monkeypatch)
    held.add("episodes.csv")
    tab.form.set_request(request)
    tab.form.folder.setText(str(tmp_path / "out"))
    tab.start()
    qtbot.waitUntil(tab.run_button.isEnabled, timeout=LONG)
    assert "episodes.csv is open in another program" in tab.files_banner.text
    assert (tab.view.episodes.model.rowCount(), len(rows_of(tmp_path / "out")), tab.banner.text) == (4, 1, "")
    held.clear()
    qtbot.waitUntil(lambda: not tab.files_banner.text, timeout=LONG)
    assert len(rows_of(tmp_path / "out")) == 4


def test_an_installed_game_is_offered_played_and_refused_to_a_search(catch, qtbot, tab):
    assert tab.form.games.findItems("catch", Qt.MatchFlag.MatchExactly)
    tab.form.set_request(request_for(["catch"], ["random", "mcts"]))
    tab.start()
    qtbot.waitUntil(tab.run_button.isEnabled, timeout=LONG)
    assert "MCTS needs a compiled forward model" in tab.banner.text
    tab.form.set_request(request_for(["catch"], ["random"], repeats=3))
    tab.start()
    qtbot.waitUntil(tab.run_button.isEnabled, timeout=LONG)
    assert (tab.view.episodes.model.rowCount(), tab.banner.text) == (3, "")


def test_a_class_gets_a_leaderboard_that_sorts_and_is_saved_whole(qtbot, workbench, tab, tmp_path, monkeypatch):
    monkeypatch.setattr("rollscope.app.experiments.cluster.LocalPool", lambda jobs: InProcess())
    write_files(tmp_path / "class", {f"{number:02}.py": "def (" for number in range(60)} | {"zed.zip": "x"})
    tab.form.set_request(request_for([corridor(tmp_path)], [str(tmp_path / "class"), "mcts"], repeats=1))
    tab.start()
    qtbot.waitUntil(tab.run_button.isEnabled, timeout=LONG)
    board = tab.view.leaderboard
    assert board.isVisible() and "no agent in zed.zip" in tab.banner.text
    assert [board.model.index(row, 1).data() for row in (0, 1, 60)] == ["mcts", "00.py", "59.py"]
    heading = board.view.horizontalHeader()
    for _ in range(2):
        qtbot.mouseClick(
            heading.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(heading.sectionViewportPosition(5) + 20, 8)
        )
    assert board.model.headerData(5, Qt.Orientation.Horizontal) == "Crashes ▾"
    assert board.model.index(60, 1).data() == "mcts"
    click(qtbot, board, 60, 1)
    assert tab.view.episodes.model.numbers.tolist() == [60]

    bar = board.view.verticalScrollBar()
    before = board.size(), bar.value()
    picture = picture_of(board)
    assert picture.height() / 2 > 61 * board.view.rowHeight(0) > board.height()
    assert (board.size(), bar.value()) == before and bar.value() > 0


def test_the_charts_are_in_the_windows_colours(qtbot, tab, tmp_path):
    play(request_for([corridor(tmp_path)], ["random", "mcts"], repeats=4), tmp_path / "out")
    tab.open_results(tmp_path / "out")
    chart = tab.view.charts["Scores"]
    qtbot.waitUntil(lambda: chart.chart is not None, timeout=LONG)
    picture = picture_of(chart).scaledToWidth(400)
    colors = {picture.pixelColor(x, y).name() for x in range(400) for y in range(picture.height())}
    assert {theme.current().card, *theme.current().series[:2]} <= colors


@pytest.mark.parametrize("values", [[0.0], [-3.2, 0.04], [14_301, 14_349], [0.11, 0.12], [float("nan"), 5, 1e9]])
def test_an_axis_has_a_few_ticks_that_span_its_values(values):
    ticks = round_ticks(values)
    assert 2 <= len(ticks) <= 6
    assert all(ticks[0] - 1e-9 <= value <= ticks[-1] + 1e-9 for value in values if value == value)


def test_a_class_joins_the_ticked_controllers_under_a_budget_that_no_agent_can_ignore(tab, tmp_path, monkeypatch):
    monkeypatch.setattr("rollscope.app.gui.experiments.form.ask_folder", lambda *_: tmp_path)
    monkeypatch.setattr("rollscope.app.gui.experiments.form.confirm", lambda *_: True)
    next(button for button in tab.form.findChildren(Button) if button.text() == "Folder…").click()
    assert tab.form.controllers.item(4).text() == tab.form.controllers.ticked()[-1] == str(tmp_path)
    conditions = tab.form.request().conditions
    assert (conditions.sim_ticks, conditions.iterations) == (900, None)
    assert "now 900 Sim ticks" in tab.banner.text


def test_the_form_keeps_one_budget(tab):
    tab.form.conditions.edited.emit("sim_ticks", 900)
    conditions = tab.form.request().conditions
    assert (conditions.sim_ticks, conditions.iterations, conditions.budget_ms) == (900, None, None)
