"""The Play tab's single keys and menus, from one table, which is also the list of keys under Help."""

from collections.abc import Callable
from importlib.metadata import version
from typing import NamedTuple, Protocol

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QGridLayout

from ..help.menu import HelpMenu
from ..key_layouts import key_name
from ..shell import Workbench
from ..widgets.basics import Label
from ..widgets.export import export_picture
from ..widgets.game_card import GameCard
from ..widgets.search_panel import SearchPanel
from ..widgets.weights_panel import WeightsPanel
from .explain import ExplainBar
from .files import PlayFiles
from .players import NUMBERED, SCRIPTED, Players
from .recent_menu import RecentFilesMenu, RecentMenu
from .review import ReviewPage
from .sides import SideRows
from .timeline import Timeline
from .toolbar import Toolbar
from .tour_stops import tour_stops

Key = Qt.Key


class Command(NamedTuple):
    text: str
    shown: str  # the key, as it is written
    keys: tuple[Qt.Key, ...]
    act: Callable[[], object]


class PlayParts(Protocol):
    """What the keys and the menus need of the Play tab."""

    workbench: Workbench
    files: PlayFiles
    toolbar: Toolbar
    side_rows: SideRows
    game_card: GameCard
    explain: ExplainBar
    timeline: Timeline
    review: ReviewPage
    search: SearchPanel
    learned: WeightsPanel

    @property
    def players(self) -> Players: ...

    def ask_opinions(self) -> None: ...


def commands(tab: PlayParts) -> list[Command]:
    return [command for group in _commands_by_menu(tab).values() for command in group]


def _commands_by_menu(tab: PlayParts) -> dict[str, list[Command]]:
    session, explain, speed = tab.workbench.session, tab.explain, tab.toolbar.speed
    playing = [
        Command("Play or pause", "P", (Key.Key_P, Key.Key_Space), session.toggle),
        Command("Play one tick", "N", (Key.Key_N,), session.step),
        Command("Restart", "R", (Key.Key_R,), session.restart),
        Command("Take over, or hand back", "H", (Key.Key_H,), lambda: tab.players.take_over_or_hand_back()),
        Command(
            "The other player's panels", "F", (Key.Key_F,), lambda: session.choose_side(session.snapshot.player + 1)
        ),
        Command("Faster", "+", (Key.Key_Plus, Key.Key_Equal), lambda: speed.change(1)),
        Command("Slower", "-", (Key.Key_Minus,), lambda: speed.change(-1)),
    ]
    rewinding = [
        Command("One tick back", ",", (Key.Key_Comma, Key.Key_Left), lambda: session.seek_by(-1)),
        Command("One tick forward", ".", (Key.Key_Period, Key.Key_Right), lambda: session.seek_by(1)),
        Command("Previous mark", "Page Up", (Key.Key_PageUp,), lambda: session.seek_mark(False)),
        Command("Next mark", "Page Down", (Key.Key_PageDown,), lambda: session.seek_mark(True)),
        Command("First tick", "Home", (Key.Key_Home,), lambda: session.seek(0)),
        Command("Last tick", "End", (Key.Key_End,), lambda: session.seek(2**31)),
        Command("Replay what was recorded", "V", (Key.Key_V,), tab.timeline.replay_or_pause),
        Command("Play on from here", "Enter", (Key.Key_Return, Key.Key_Enter), session.play),
        Command("Next branch", "B", (Key.Key_B,), tab.timeline.next_branch),
    ]
    reviewing = [
        Command("Review the game", "G", (Key.Key_G,), tab.review.start),
        Command("Next mistake", "M", (Key.Key_M,), tab.review.go_to_mistake),
        Command("Previous mistake", "J", (Key.Key_J,), lambda: tab.review.go_to_mistake(forward=False)),
        Command("Try again from here", "Y", (Key.Key_Y,), tab.review.try_again),
    ]
    explaining = [
        Command("Imagine the next expected move", "]", (Key.Key_BracketRight,), lambda: explain.walk(1)),
        Command("One imagined move back", "[", (Key.Key_BracketLeft,), lambda: explain.walk(-1)),
        Command("Return to the real game", "Esc", (Key.Key_Escape,), explain.escape),
        Command("Think longer", "T", (Key.Key_T,), explain.think_longer),
        Command("Second opinion", "O", (Key.Key_O,), tab.ask_opinions),
    ]
    stepping = [
        Command("Run one iteration of the search", "I", (Key.Key_I,), lambda: session.step_search(1)),
        Command("One iteration back", "U", (Key.Key_U,), lambda: session.step_search(-1)),
        Command("Run one phase of an iteration", "L", (Key.Key_L,), lambda: session.step_search(stages=1)),
        Command("One phase back", "K", (Key.Key_K,), lambda: session.step_search(stages=-1)),
        Command("Run 10 iterations", "E", (Key.Key_E,), lambda: session.step_search(10)),
        Command("Run 100 iterations", "C", (Key.Key_C,), lambda: session.step_search(100)),
    ]
    return {
        "Game": playing,
        "Game > Timeline": rewinding,
        "Game > Review": reviewing,
        "Game > Explain the move": explaining,
        "Game > Step through the search": stepping,
    }


def hotkeys(tab: PlayParts) -> dict[Qt.Key, Callable[[], object]]:
    digits = {Key(ord(digit)): lambda digit=digit: tab.players.press(digit) for digit in NUMBERED}
    return digits | {key: command.act for command in commands(tab) for key in command.keys}


def fill_menus(tab: PlayParts) -> dict[QAction, str]:
    """Add the actions, each of which brings the Play tab to the front, and return their shortcuts."""
    shortcuts: dict[QAction, str] = {}
    workbench, files = tab.workbench, tab.files

    def add(menu: str, text: str, act: Callable[[], object], shortcut: str = "") -> None:
        action = workbench.add_action(menu, text, lambda: (workbench.show_tab("Play"), act()), shortcut)
        shortcuts[action] = shortcut

    add("File", "Browse the installed games…", files.open_gallery)
    add("File", "Open a game…", files.ask_game, "Ctrl+O")
    add("File", "Open a folder of games…", files.ask_folder, "Ctrl+Shift+O")
    add("File", "Open a Gymnasium environment…", files.ask_environment)
    add("File", "Open a level…", files.ask_level, "Ctrl+L")
    workbench.menus["File"].addMenu(RecentFilesMenu(workbench))
    workbench.menus["File"].addSeparator()
    add("File", "Open a recording…", files.ask_recording, "Ctrl+R")
    workbench.menus["File"].addMenu(RecentMenu(workbench, files.ask_recent))
    add("File", "Save the recording…", files.ask_save_recording, "Ctrl+S")
    add("File", "Open a GVGAI action file…", files.ask_actions)
    add("File > Export", "A GIF…", lambda: files.ask_save_video(".gif"))
    add("File > Export", "An MP4…", lambda: files.ask_save_video(".mp4"))
    add("File > Export", "The moves as CSV…", files.ask_save_moves)
    add("File > Export", "A GVGAI action file…", files.ask_save_actions)
    for name, widget in (("game", tab.game_card), ("timeline", tab.timeline), ("window", workbench)):
        add("File > Export", f"The {name} as PNG…", lambda name=name, widget=widget: export_picture(widget, name))
    workbench.menus["File"].addSeparator()
    add("File", "Load your agent…", files.ask_agent)
    add("File", "Reload your agent", files.reload_agent, "F5")
    add("File", "Load DQN weights…", lambda: files.ask_weights("dqn"))
    add("File", "Load FVI weights…", lambda: files.ask_weights("fvi"))
    workbench.menus["File"].addSeparator()
    for menu, group in _commands_by_menu(tab).items():
        for command in group:
            add(menu, f"{command.text}\t{key_name(command.shown)}", command.act)
    workbench.menus["Game"].addSeparator()
    add("Game", "Hand Rapid Roll to the scripted player", lambda: tab.players.choose(SCRIPTED))
    add("Game", "Set the environment's keys…", files.ask_keys)
    add("Game", "Restart with a new seed", tab.toolbar.new_seed)
    add("Game", "Reopen the previous game", workbench.session.reopen)
    _add_help(tab)
    workbench.add_action("Help", "Keys", lambda: _show_keys(tab), "F1")
    workbench.add_action("Help", "About", lambda: workbench.report(f"Rollscope {version('rollscope')}", "info"))
    return shortcuts


def _add_help(tab: PlayParts) -> None:
    stops = tour_stops(
        game=tab.game_card,
        players=tab.side_rows,
        search=tab.search,
        learned=tab.learned,
        timeline=tab.timeline,
        toolbar=tab.toolbar,
        tabs=tab.workbench.tab_bar,
    )
    HelpMenu(tab.workbench, stops)


def _show_keys(tab: PlayParts) -> None:
    lines = [
        ("Arrows", "Move, when you play"),
        ("WASD", "Move too, by position: ZQSD on AZERTY"),
        ("Space", "Use, when you play; otherwise play or pause"),
        ("WASD, Space", "Player 0, when two people play"),
        (f"Arrows, {key_name('Enter')}", "Player 1, when two people play"),
    ]
    lines += [("X", "Wait a tick, in a puzzle"), ("1 to 0", "Hand the game to that controller; again for its variant")]
    lines += [(key_name(command.shown), command.text) for command in commands(tab)]
    lines += [
        (f"{key_name('Ctrl++')}, {key_name('Ctrl+-')}", "Larger or smaller text"),
        (key_name("F11"), "Full screen"),
    ]
    dialog = QDialog(tab.workbench)
    dialog.setWindowTitle("Keys of the Play tab")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    grid = QGridLayout(dialog)
    grid.setContentsMargins(18, 16, 18, 16)
    grid.setHorizontalSpacing(12)
    for index, (key, text) in enumerate(lines):
        half, line = divmod(index, (len(lines) + 1) // 2)
        grid.addWidget(Label(key, "key"), line, 2 * half, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(Label(text), line, 2 * half + 1)
    dialog.show()
