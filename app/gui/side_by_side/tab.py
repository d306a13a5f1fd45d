"""It sends a match commands, and shows its newest snapshot."""

from collections.abc import Callable, Mapping
from functools import partial
from weakref import WeakSet

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from ....controllers import HUMAN, RUNS_CODE, available_controllers
from ....controllers.human import Keys
from ....controllers.registry import is_agent_file
from ....engine import Game, RollscopeError, list_levels, load_game
from ....engine.loading import Location
from ....engine.recording import Recording
from ...problems import Problem
from ...session.recent import Autosave
from ...session.remembered import for_any_game, still_valid
from ...side_by_side import FEWEST_PLAYERS, MOST_PLAYERS, Match, MatchPlayer, MatchSnapshot
from .. import theme
from ..shell import Workbench
from ..tabs import Tab
from ..widgets import dialogs
from ..widgets.basics import boxed, column, confirm, row
from ..widgets.choosers import location_of, why_disabled
from ..widgets.overlays import Layer
from ..widgets.panel import Panel
from ..widgets.plot import StreamPlot
from ..widgets.search_panel import label_of
from ..widgets.weights_menu import WITH_DQN_WEIGHTS, WeightsMenu
from .column import OWN_AGENT, PlayerColumn
from .controls import PANELS, MatchSetup, SettingsDialog, Transport, why_not_side_by_side

FIRST_GAME = "survivezombies"  # whose honey is the feature of the paper's Figure 1
LINEUP = ("mcts-es", "mcts-q", "mcts", "planner")  # the first two play at the start; the others are added in turn
_HEIGHTS_PX = (0, 840, 960)  # that one, two and three rows of panels need
_SHARES = {"Search": 24, "Weights": 31, "Scores": 22}  # of the height, beside the games' 32


class SideBySideTab(Tab):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.match = Match()
        self.match.observe(Autosave(workbench.recent, agents=False))
        self.snapshot = MatchSnapshot()  # the one that is shown
        self.game, self.seed = load_game(FIRST_GAME), 0
        self.players = [self._recall(index, name) for index, name in enumerate(LINEUP[:FEWEST_PLAYERS])]
        self.setup, self.transport = MatchSetup(self.borrow_game, self.add_player), Transport(self.match, self.restart)
        self.columns = [PlayerColumn() for _ in range(MOST_PLAYERS)]
        self.weights_menus = [
            WeightsMenu(view.controllers, partial(self._hand_to_network, index), workbench.report)
            for index, view in enumerate(self.columns)
        ]
        self.scores = StreamPlot("tick", "score")
        self._offered = list(available_controllers())
        self._wanted = ["Weights", "Search"]  # the latest choice first
        self._reported: WeakSet[Problem] = WeakSet()
        self._resume = False
        self._lay_out()
        self._connect()
        self.restart()

    def restart(self, players: list[MatchPlayer] | None = None) -> None:
        """Every change of game or players starts the match again, since its lanes could not otherwise be compared."""
        for menu in self.weights_menus:
            menu.cancel()
        try:
            self.match.start(self.game, self.seed, players or self.players)
            self.players = players or self.players
            for index, player in enumerate(players or ()):
                self.workbench.preferences.set(_preference(index, player.controller), for_any_game(player.changes))
            self.workbench.banner.dismiss_from(self)
            self.workbench.banner.dismiss_error()
        except RollscopeError as error:
            self.workbench.banner.report(error, source=self)
        self._show_lineup()

    def subject(self) -> str:
        return f"{self.game.name}, level {self.game.level}"

    def choose_game(self, location: Location, level: int) -> None:
        try:
            self.use_game(load_game(location, level), self.seed)
        finally:
            self._show_lineup()

    def use_game(self, game: Game, seed: int) -> None:
        if game.is_joint:
            raise RollscopeError(why_not_side_by_side(game.name))
        if game.identity != self.game.identity:
            self.players = [MatchPlayer(player.controller, for_any_game(player.changes)) for player in self.players]
        self.game, self.seed = game, seed
        unable = [index for index, player in enumerate(self.players) if why_disabled(player.controller, game)]
        labels = " and ".join(dict.fromkeys(label_of(self.players[index].controller) for index in unable))
        for index in unable:
            self.players[index] = self._recall(index, self._next_controller())
        self.restart()
        if game.is_external and not self._rows["Scores"].isVisibleTo(self):  # nothing searches or has weights there
            self.toggle_panel("Scores")
        if unable:
            notice = f"{labels} cannot play {game.name}. The box at the top of each column lists who can."
            self.workbench.banner.report(notice, "info", source=self)

    def borrow_game(self) -> None:
        if history := self.workbench.session.snapshot.history:
            self.use_game(history.game, history.seed)

    def add_player(self) -> None:
        self.restart([*self.players, self._recall(len(self.players), self._next_controller())])

    def remove_player(self, index: int) -> None:
        self.restart(self.players[:index] + self.players[index + 1 :])

    def set_player(self, index: int, player: MatchPlayer) -> None:
        if player.controller not in self._offered:
            self._offered.append(player.controller)
        self.restart([*self.players[:index], player, *self.players[index + 1 :]])

    def examine(self, index: int) -> None:
        """The Play tab gets a copy, since it will play on and branch."""
        if history := self.snapshot.lanes[index].history:
            self.workbench.open_recording(Recording.of_branch(history.branch))
            self.workbench.session.seek(self.snapshot.lanes[index].tick)

    def toggle_panel(self, title: str) -> None:
        was_shown = self._rows[title].isVisibleTo(self)
        shown = [each for each in self._wanted if self._rows[each].isVisibleTo(self) and each != title]
        self._wanted = shown if was_shown else [title, *shown]
        self._fit_panels()

    def refresh(self) -> None:
        before, self.snapshot = self.snapshot, self.match.snapshot
        for view, lane in zip(self.columns, self.snapshot.lanes, strict=False):
            view.show_lane(lane)
        if self.snapshot is not before:
            self.transport.show_snapshot(self.snapshot)
            self._report_problems()
        if _names(self.snapshot) != _names(before):
            self.scores.clear()
        if (self.snapshot.tick, self.snapshot.reached) != (before.tick, before.reached) or not self.scores.names():
            self._show_scores()

    def entered(self) -> None:
        self.setup.offer_borrowing(self.workbench.session.snapshot.game)
        if is_agent_file(playing := self.workbench.session.snapshot.controller) and playing not in self._offered:
            self._offered.append(playing)
            self._show_lineup()
        if self._resume:
            self.match.toggle()
        self.columns[0].view.setFocus()

    def left(self) -> None:
        self._resume = self.match.snapshot.phase.is_moving and self.game_keys() is None
        self.match.pause()

    def game_keys(self) -> Keys | None:
        return self.match.keys if any(player.controller == HUMAN for player in self.players) else None

    def focus_lost(self) -> None:
        if any(lane.is_human and not lane.waits_for_key for lane in self.match.snapshot.lanes):
            self.match.pause()

    def hotkeys(self) -> Mapping[Qt.Key, Callable[[], object]]:
        key, match, speed = Qt.Key, self.match, self.transport.speed
        return {
            **dict.fromkeys((key.Key_P, key.Key_Space), match.toggle),
            key.Key_N: match.step,
            key.Key_R: self.restart,
            **dict.fromkeys((key.Key_Left, key.Key_Comma), lambda: match.seek_by(-1)),
            **dict.fromkeys((key.Key_Right, key.Key_Period), lambda: match.seek_by(1)),
            **dict.fromkeys((key.Key_Plus, key.Key_Equal), lambda: speed.change(1)),
            key.Key_Minus: lambda: speed.change(-1),
        }

    def shut_down(self) -> None:
        self.match.close()

    def has_shut_down(self) -> bool:
        return self.match.is_closed

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_panels()

    def _next_controller(self) -> str:
        playing = [player.controller for player in self.players]
        able = [name for name in LINEUP if not why_disabled(name, self.game)] or ["random", HUMAN]
        return next((name for name in able if name not in playing), able[0])

    def _recall(self, index: int, controller: str) -> MatchPlayer:
        """With the settings that it last had in this column."""
        remembered = self.workbench.preferences.get(_preference(index, controller), {})
        return MatchPlayer(controller, still_valid(controller, remembered))

    def _lay_out(self) -> None:
        games, searches, weights = (
            boxed(row(*parts, spacing=8)) for parts in zip(*(view.parts() for view in self.columns), strict=True)
        )
        self._rows = dict(zip(PANELS, (searches, weights, Panel("Scores", self.scores)), strict=True))
        parts = [(games, 32), *((self._rows[title], _SHARES[title]) for title in PANELS)]
        for part, _ in parts:
            part.setMinimumHeight(130)
        splitter = self.workbench.splitter("side by side", Qt.Orientation.Vertical, *parts)
        splitter.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.setup, (splitter, 1), self.transport, spacing=8))

    def _connect(self) -> None:
        self.setup.games.chosen.connect(
            lambda location: self.choose_game(location, min(list_levels(location), default=0))
        )
        self.setup.levels.activated.connect(self._level_chosen)
        self.setup.seed.chosen.connect(lambda seed: self.use_game(self.game, seed))
        self.setup.seed.refused.connect(lambda reason: self.workbench.banner.report(reason, source=self))
        theme.changed.connect(self._show_lineup)
        self.setup.panel_toggled.connect(self.toggle_panel)
        self.setup.explain.toggled.connect(self._explain)
        for index, view in enumerate(self.columns):
            view.chosen.connect(partial(self._controller_chosen, index))
            view.configure.clicked.connect(lambda _=False, index=index: self._ask_settings(index))
            view.examine.clicked.connect(lambda _=False, index=index: self.examine(index))
            view.remove.clicked.connect(lambda _=False, index=index: self.remove_player(index))
            for other in (each.learned.weights for each in self.columns if each is not view):
                view.learned.weights.features.textActivated.connect(other.choose)
                view.learned.weights.heat_map.chosen.connect(other.choose)
                view.learned.weights.scale.currentTextChanged.connect(other.scale.setCurrentText)

    def _show_lineup(self) -> None:
        self.setup.show_game(self.game, self.seed)
        self.setup.add.setEnabled(len(self.players) < MOST_PLAYERS)
        for index, view in enumerate(self.columns):
            for part in view.parts():
                part.setVisible(index < len(self.players))
            if index < len(self.players):
                view.offer(self._offered, self.players[index].controller, self.game)
                view.remove.setVisible(len(self.players) > FEWEST_PLAYERS)

    def _fit_panels(self) -> None:
        shown = self._wanted[: sum(self.height() >= height for height in _HEIGHTS_PX)]
        for title, panels in self._rows.items():
            panels.setVisible(title in shown)
            self.setup.panels[title].setChecked(title in shown)

    def _show_scores(self) -> None:
        snapshot, used = self.snapshot, set()
        for number, lane in enumerate(snapshot.lanes, 1):
            if lane.history:
                scores = lane.history.branch.scores[: snapshot.reached + 1]
                color = theme.controller_series(lane.controller)
                while color % len(theme.current().series) in used:
                    color += 1
                used.add(color % len(theme.current().series))
                name = f"{number}: {label_of(lane.controller)}"
                self.scores.set_series(name, np.arange(len(scores)), scores, color, dashed=number % 2 == 0)
        self.scores.set_cursor(snapshot.tick if snapshot.tick < snapshot.reached else None)

    def _report_problems(self) -> None:
        for problem in (self.snapshot.problem, *(lane.problem for lane in self.snapshot.lanes)):
            if problem and problem not in self._reported:
                self._reported.add(problem)
                self.workbench.banner.report(problem, source=self)

    def _explain(self, explain: bool) -> None:
        self.match.set_explain(explain)
        for view in self.columns:
            view.view.set_layers(frozenset(Layer) - {Layer.POLICY} if explain else frozenset())

    def _level_chosen(self) -> None:
        if (level := self.setup.levels.currentData()) is not None and (location := location_of(self.game)):
            self.choose_game(location, level)

    def _controller_chosen(self, index: int, name: str) -> None:
        self.columns[index].view.setFocus()
        if name == OWN_AGENT:
            path = dialogs.ask_open(self, "Load an agent, which runs its code", "Python files (*.py)")
            trusted = path and confirm(self, "Load an agent", f"{RUNS_CODE}\n\n{path}", "Run this file")
            name = str(path) if trusted else self.players[index].controller
        player, menu = self.players[index], self.weights_menus[index]
        menu.cancel()
        if name in WITH_DQN_WEIGHTS:
            menu.ask(self.game, name, player.controller == name, player.changes.get("weights"))
        elif name != player.controller:
            self.set_player(index, self._recall(index, name))
        self._show_lineup()

    def _hand_to_network(self, index: int, name: str, **settings: str | None) -> None:
        self.set_player(index, MatchPlayer(name, settings))

    def _ask_settings(self, index: int) -> None:
        dialog = SettingsDialog(self, self.players[index])
        dialog.accepted.connect(lambda: self.set_player(index, dialog.player))
        dialog.open()


def _names(snapshot: MatchSnapshot) -> list[str]:
    return [lane.controller for lane in snapshot.lanes]


def _preference(index: int, controller: str) -> str:
    return f"column {index + 1} settings {controller}"
