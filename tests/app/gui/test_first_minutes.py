"""What a newcomer meets: the goal, the row of controllers, the title, the banner, zoom and recent files."""

import shutil

from PySide6.QtCore import Qt

from rollscope import assets
from rollscope.app.gui import theme
from rollscope.app.gui.play.recent_menu import RecentFilesMenu
from rollscope.app.gui.preferences import Preferences
from rollscope.app.gui.recent_files import MOST_REMEMBERED, FileKind, RecentFiles
from rollscope.app.gui.widgets.basics import SentencesLabel
from rollscope.app.gui.widgets.settings_form import SettingsForm
from rollscope.controllers import available_controllers, listing
from rollscope.controllers.mcts.settings import SearchSettings
from rollscope.engine import load_game
from support.sessions import field


def shown(players):
    return [name for name, chip in players.chips.items() if chip.isVisible()]


def test_the_goal_is_shown_and_the_title_follows_the_tab(play):
    workbench = play.workbench
    play.start("zelda", "random")
    assert play.tab.game_card.goal.text() == load_game("zelda").goal
    play.until(lambda s: workbench.windowTitle() == "zelda, level 0 – Play – Rollscope")
    workbench.show_tab("Demonstrations")
    assert workbench.windowTitle() == "Demonstrations – Rollscope"


def test_a_long_goal_is_cut_between_sentences(qtbot):
    qtbot.addWidget(label := SentencesLabel("Take the key. Leave by the door. Mind the bats."))
    label.resize(label.fontMetrics().horizontalAdvance("Take the key. Leave by the door. Mind"), 20)
    assert label.shown_text() == "Take the key. Leave by the door."


def test_an_error_goes_once_something_works_or_its_tab_is_left(play, tmp_path):
    workbench, banner = play.workbench, play.workbench.banner
    play.start(field(), "random")
    for remedy in (lambda: play.session.restart(5), play.session.step, lambda: play.session.switch("human")):
        play.tab.toolbar.seed.refused.emit("A seed is a whole number.")
        play.until()
        assert banner.isVisible()
        remedy()
        play.until(lambda s: not banner.text)
    play.session.load(tmp_path / "absent.txt")
    play.banner("absent.txt")
    workbench.show_tab("Demonstrations")
    assert not banner.text
    workbench.report("This is about a demonstration.")
    workbench.show_tab("Play")
    assert "absent.txt" in banner.text
    workbench.show_tab("Demonstrations")
    play.session.load("zelda", play=False)
    workbench.show_tab("Play")
    play.until(lambda s: s.game.name == "zelda")
    assert not banner.text


def test_a_number_goes_through_its_variants_and_the_menu_has_everyone(play):
    players = play.tab.players
    play.start(field(), "random")
    chosen = []
    for key in "44424":
        play.press(key)
        chosen.append(play.settled().controller)
    assert chosen == ["mcts-es", "mcts-es4", "mcts-es", "random", "mcts-es"]
    assert "mcts-es4" not in shown(players)
    players.menu.aboutToShow.emit()
    assert {action.text() for action in players.menu.actions()} == {e.label for e in available_controllers().values()}
    assert all(listing(name).summary[:20] in chip.toolTip() for name, chip in players.chips.items())


def test_the_row_keeps_to_one_line_and_to_the_controller_that_plays(play, qtbot):
    players = play.tab.players
    play.start(field(), "planner")
    players.setFixedWidth(300)
    qtbot.waitUntil(lambda: players.more.geometry().right() < 300)
    assert {"human", "planner"} <= set(shown(players)) and "fvi" not in shown(players)
    assert all(players.chips[name].width() >= players.chips[name].sizeHint().width() for name in shown(players))


def test_text_zooms_and_the_full_screen_has_a_size_of_its_own(workbench, qtbot):
    zoom = workbench.zoom
    zoom.change(1)
    assert (workbench.tab_bar.font().pixelSize(), theme.font(20).pixelSize()) == (14, 23)
    zoom.toggle_full_screen()
    qtbot.waitUntil(workbench.isFullScreen)
    zoom.change(9)
    assert theme.zoom() == 1.5
    zoom.toggle_full_screen()
    qtbot.waitUntil(lambda: theme.zoom() == 1.15)
    workbench.close_without_asking()
    theme.set_zoom(1.0)
    assert (Preferences().get("text zoom", 0), Preferences().get("text zoom full screen", 0)) == (115, 150)


def test_recent_files_are_few_newest_first_and_outlast_the_window(tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(MOST_REMEMBERED + 2)]
    preferences = Preferences()
    preferences.set("recent games", [7, None, "\0"])
    for path in (*paths, paths[4]):
        path.touch()
        RecentFiles(preferences).note(FileKind.GAME, path)
    paths[-1].unlink()
    assert RecentFiles(Preferences()).paths(FileKind.GAME) == [paths[number] for number in (4, 8, 7, 6, 5, 3, 2)]


def test_the_menu_reopens_a_game_and_an_experiment(play, tmp_path):
    workbench = play.workbench
    for name in ("zelda.txt", "zelda_lvl0.txt"):
        shutil.copy(assets.GAMES / name, tmp_path)
    (tmp_path / "trial.toml").write_text('games = ["frogs"]\ncontrollers = ["random"]\n')
    play.start(tmp_path / "zelda.txt", "random")
    play.start(field(), "random")
    workbench.recent_files.note(FileKind.EXPERIMENT, tmp_path / "trial.toml")
    (menu := workbench.findChild(RecentFilesMenu)).aboutToShow.emit()
    actions = {action.text().partition("\t")[0]: action for action in menu.actions()}
    actions["zelda.txt"].trigger()
    play.until(lambda s: s.game.path == tmp_path / "zelda.txt")
    actions["trial.toml"].trigger()
    assert "frogs" in workbench.current_tab().form.request().as_toml()


def test_an_empty_setting_says_what_it_stands_for(qtbot):
    qtbot.addWidget(form := SettingsForm())
    for game, text in ((None, "auto"), (load_game("zelda"), "auto: 10"), (load_game("rapid-roll-easy"), "auto: 60")):
        form.set_settings(SearchSettings(), game)
        assert form.editors["depth"].placeholderText() == text
    form.set_settings(SearchSettings(depth=5))
    form.editors["depth"].selectAll()
    qtbot.keyClicks(form.editors["depth"], "Auto")
    qtbot.keyClick(form.editors["depth"], Qt.Key.Key_Return)
    assert form.settings.depth is None
