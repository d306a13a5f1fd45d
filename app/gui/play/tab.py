"""The Play tab: it sends the session commands, and shows its newest snapshot."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from ....controllers.human import Keys
from ....controllers.registry import is_agent_file
from ....engine import Game
from ....engine.settings import describe
from ...review import why_not_reviewable
from ...session import Phase, Snapshot
from ...session.remembered import for_any_game
from ..shell import Workbench
from ..tabs import Tab
from ..widgets.basics import Button, Label, boxed, column, row, scrolling, timer
from ..widgets.game_card import GameCard, Hints
from ..widgets.overlays import Layer
from ..widgets.panel import Page
from ..widgets.search_panel import SearchPanel, label_of
from ..widgets.settings_form import SettingsForm
from ..widgets.weights_panel import WeightsPanel
from . import menus
from .branches import Branches
from .explain import ExplainBar
from .files import PlayFiles
from .notices import show_notices
from .opinions import Opinions
from .players import Players
from .review import ReviewPage
from .sides import SideRows, SideSwitch
from .stepping import SteppingPage
from .thinking_along import ThinkingAlongPage
from .timeline import Timeline
from .toolbar import Toolbar
from .transfers import Transfers
from .withheld import WITHHELD, without_secrets

_ITERATION_KEY, _LEAVE_KEY = ("I", "iteration"), ("Esc", "leave")
_WATCHING_KEYS = (
    ("Space", "pause"),
    ("N", "tick"),
    _ITERATION_KEY,
    ("R", "restart"),
    ("H", "take over"),
    ("1–0", "switch"),
    ("Left, Right", "rewind"),
    ("F1", "all keys"),
)
_PLAYING_KEYS = (("P", "pause"), ("R", "restart"), ("H", "hand back"), (",", "rewind"))
_STEPPING_KEYS = (
    _ITERATION_KEY,
    ("U", "back"),
    ("L", "phase"),
    ("K", "phase back"),
    ("E", "10 more"),
    ("C", "100 more"),
    _LEAVE_KEY,
)
_SETTINGS = "settings "  # and a controller's name, in the preferences
_OPINIONS_AFTER_MS = 200  # of standing still, so that scrubbing does not ask at every tick


class PlayTab(Tab):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.session = session = workbench.session
        session.recall_settings(workbench.preferences.group(_SETTINGS))
        self.snapshot = self._published = Snapshot()  # as it is shown, and as the session gave it
        self.transfers = Transfers(workbench)
        self.files = workbench.opener = PlayFiles(workbench, self.transfers)
        self.toolbar = Toolbar(workbench, self.files)
        self.side_rows, self.side_switch = SideRows(session, workbench.report), SideSwitch(session)
        self.game_card, self.explain = GameCard(), ExplainBar(session, workbench.preferences)
        self.timeline, self.search, self.learned = Timeline(session), SearchPanel(), WeightsPanel()
        self.opinions, self.branches, self.settings = Opinions(), Branches(session), SettingsForm(columns=2)
        self.review = ReviewPage(workbench)
        self.stepping, self.along = SteppingPage(session), ThinkingAlongPage(session)
        self._locks = Label(
            "A locked setting can be changed while paused. The controller then starts afresh.", "caption", wrap=True
        )
        self.opinions_page = Page(scrolling(self.opinions))
        self.defaults = Button("Defaults", self._reset_settings, "Start afresh with the default settings.", "small")
        footer = row((boxed(row(self._locks)), 1), self.defaults)
        self.settings_page = Page(boxed(column(scrolling(self.settings), footer)))
        self._resume = False
        self._asking = timer(self, _OPINIONS_AFTER_MS, self._ask_if_wanted)
        self._lay_out()
        self._connect()
        self._hotkeys, self._shortcuts = menus.hotkeys(self), menus.fill_menus(self)

    @property
    def players(self) -> Players:
        """The chosen side's row of controllers."""
        return self.side_rows.rows[self.session.snapshot.player]

    def refresh(self) -> None:
        self.transfers.refresh()
        self.review.refresh()
        if self.session.snapshot is not self._published:
            self._show(self.session.snapshot)
        else:
            self.game_card.status.show_snapshot(self.snapshot)

    def subject(self) -> str:
        return f"{game.name}, level {game.level}" if (game := self.snapshot.game) else ""

    def ask_opinions(self) -> None:
        self.search.show_page(self.opinions_page)
        self.session.ask_opinions(self.players.advisers())

    def entered(self) -> None:
        self.game_card.view.setFocus()
        for action, shortcut in self._shortcuts.items():
            action.setShortcut(shortcut)
        if self._resume and self.session.snapshot.phase is Phase.PAUSED:
            self.session.toggle()

    def left(self) -> None:
        """Nothing searches unseen, and other tabs may use the same shortcuts."""
        self._resume = self.snapshot.phase.is_moving and self.game_keys() is None
        self.session.pause()
        for action in self._shortcuts:
            action.setShortcut("")

    def game_keys(self) -> Keys | None:
        return self.session.keys if self.session.snapshot.person_plays else None

    def second_keys(self) -> Keys | None:
        return self.session.second_keys if len(self.session.snapshot.people) > 1 else None

    def hotkeys(self) -> Mapping[Qt.Key, Callable[[], object]]:
        return self._hotkeys

    def focus_lost(self) -> None:
        self.session.pause_human()

    def may_close(self) -> bool:
        return self.transfers.may_cancel_all()

    def shut_down(self) -> None:
        self.transfers.cancel_all()
        self.review.stop()
        self.workbench.preferences.set("weights scale", self.learned.weights.scale.currentText())

    def has_shut_down(self) -> bool:
        return not (self.transfers.is_busy or self.review.is_busy)

    def _lay_out(self) -> None:
        self.game_card.footer.insertWidget(0, self.explain)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so that a click anywhere gives the keys back to the game
        self.setFocusProxy(self.game_card.view)
        self.game_card.resume_hint = "P goes on"
        self.game_card.view.set_layers(self.explain.layers())
        self.learned.weights.scale.setCurrentText(self.workbench.preferences.get("weights scale", "raw"))
        self.search.add_page("Step through", self.stepping)
        self.search.add_page("Second opinion", self.opinions_page)
        self.search.add_page("Think along", self.along)
        for tall in (self.stepping, self.along):  # which must not take room from the lower panel while they are unseen
            tall.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.learned.add_page("Branches", self.branches)
        self.learned.add_page("Review", self.review)
        self.game_card.view.overlays.append(self.review.paint_better_line)
        self.learned.add_page("Settings", self.settings_page)
        self.learned.spare_page = self.settings_page
        left = column(self.side_rows, (self.game_card, 1), self.timeline, self.transfers, spacing=8)
        splitter = self.workbench.splitter
        panels = splitter("play panels", Qt.Orientation.Vertical, (self.search, 44), (self.learned, 56))
        right = boxed(column(self.side_switch, (panels, 1), spacing=4))
        halves = splitter("play", Qt.Orientation.Horizontal, (boxed(left), 58), (right, 42))
        self.setLayout(column(self.toolbar, (halves, 1), spacing=8))

    def _connect(self) -> None:
        self.toolbar.used.connect(self.game_card.view.setFocus)
        self.explain.changed.connect(self._explanation_changed)
        self.search.node_chosen.connect(self.explain.visit)
        self.search.page_changed.connect(self._search_page_changed)
        self.learned.page_changed.connect(self._lend_policy_layer)
        self.stepping.ghost_moved.connect(self._show_game)
        self.timeline.review.clicked.connect(lambda: self.review.start())
        self.review.wanted.connect(self._show_review)
        self.review.changed.connect(self._show_game)
        self.settings.edited.connect(self._setting_edited)

    def _show(self, published: Snapshot) -> None:
        before, snapshot = self.snapshot, without_secrets(published)
        self.snapshot, self._published = snapshot, published
        if snapshot.game is not None and snapshot.game is not before.game:
            self._offer_pages(snapshot.game)
        if is_agent_file(snapshot.controller):
            self.files.agent = snapshot.controller
        if snapshot.is_human and snapshot.controllers != before.controllers:
            self.game_card.view.setFocus()
        show_notices(self.workbench.banner, self, before, snapshot)
        for part in (self.toolbar, self.side_rows, self.side_switch, self.timeline, self.review, self.stepping):
            part.show_snapshot(snapshot)
        if snapshot.search_step and not before.search_step:
            self.search.show_page(self.stepping)
        elif before.search_step and not snapshot.search_step and self.search.page() is self.stepping:
            self.search.show_page(self.search.search_page)
        if self.search.page() is self.along:
            self.along.show_snapshot(snapshot)
        self._show_game()
        if snapshot.decision is None or snapshot.decision is not before.decision or snapshot.viewer != before.viewer:
            self._show_decision()
        if snapshot.settings is None or _settings_shown(snapshot) != _settings_shown(before):
            self._show_settings()
        self.branches.show_history(snapshot.history, snapshot.tick, snapshot.player)
        self._show_opinions()

    def _offer_pages(self, game: Game) -> None:
        """Nothing can search a game that lives in another process."""
        for page in (self.search.tree_page, self.stepping, self.along):
            self.search.offer_page(page, not game.is_external)
        for page in (self.learned.policy_page, self.learned.knowledge_page):
            self.learned.offer_page(page, not game.is_external)
        self.explain.offer_layers(game)
        self.game_card.view.set_layers(self.explain.layers())
        can_review = not why_not_reviewable(game.side(0) if game.is_joint else game)
        self.learned.offer_page(self.review, can_review)
        self.timeline.review.setVisible(can_review)
        self.game_card.outcome_hint = (
            f"R restarts{', and G reviews the game' * can_review}. Drag the timeline to look back."
        )

    def _show_game(self) -> None:
        self.explain.offered = self.review.better_moves
        self.explain.show_snapshot(self.snapshot)
        snapshot, card = self.snapshot, self.game_card
        imagined = self.explain.imagined
        card.hints = _hints(snapshot)
        if self.stepping.board_decision is not None:
            snapshot = dataclasses.replace(
                snapshot, decision=self.stepping.board_decision, decided_by=snapshot.controller
            )
        card.show_snapshot(snapshot, imagined)
        card.view.set_ghost(None if imagined else self.stepping.ghost)
        tag = "" if imagined else self.stepping.tag() or self.review.tag()
        is_withheld = snapshot.is_search_secret and not snapshot.phase.is_moving
        card.view.set_tag(WITHHELD if is_withheld else tag or self.explain.tag())
        self.timeline.curves.show_review(self.review.review, self.snapshot.tick)
        self.search.select(self.explain.moves)

    def _show_decision(self) -> None:
        snapshot, branch, why_none = self.snapshot, self.snapshot.branch, _why_no_decision(self.snapshot)
        now = last = snapshot.decision, snapshot.decided_by, snapshot.tick
        is_over = snapshot.state is not None and snapshot.state.status != "running"
        if branch is not None and not snapshot.is_search_secret and (is_over or _is_replying(snapshot)):
            tick = snapshot.tick - 1  # what was learned by the end is still worth seeing
            last = branch.decision_at(tick), branch.controller_at(tick) or "", tick
            now = now if is_over else last
        self.search.show_decision(*now[:2], why_none, snapshot.own_game)
        self.learned.show_decision(*last, branch, why_none)

    def _show_settings(self) -> None:
        snapshot, label = self.snapshot, label_of(self.snapshot.controller)
        if snapshot.settings is None:
            self.settings_page.set_reason(f"The settings of {label} appear once it has started.")
            return
        self.settings_page.set_reason("" if describe(snapshot.settings) else f"{label} has no settings.")
        self.settings.set_settings(snapshot.settings, snapshot.own_game)
        self._locks.setVisible(not all(field.live for field in describe(snapshot.settings)))
        self.settings.set_running(snapshot.phase.is_moving)

    def _show_opinions(self) -> None:
        snapshot = self.snapshot
        if self.search.page() is not self.opinions_page:
            return
        self.opinions.show_opinions(snapshot.opinions, snapshot.own_game)
        if snapshot.opinions:
            self.opinions_page.set_reason("")
        elif snapshot.is_search_secret:
            self.opinions_page.set_reason(WITHHELD)
        elif snapshot.state is None or snapshot.state.status != "running":
            self.opinions_page.set_reason("There is no move to make here. Step back to ask about an earlier one.")
        elif snapshot.phase is Phase.PAUSED:
            self.opinions_page.set_reason("Asking each controller…")
            self._asking.start()
        else:
            self.opinions_page.set_reason("Pause the game, and each controller says what it would do there.")

    def _ask_if_wanted(self) -> None:
        snapshot = self.session.snapshot
        if self.opinions_page.isVisible() and snapshot.phase is Phase.PAUSED and not snapshot.opinions:
            self.session.ask_opinions(self.players.advisers())

    def _search_page_changed(self) -> None:
        page = self.search.page()
        self.learned.setHidden(page in (self.stepping, self.opinions_page, self.along))  # these need the whole height
        if page is not self.stepping:
            self.session.stop_stepping()
        elif self.snapshot.search_step is None:
            self.session.step_search()
        self.along.show_snapshot(self.snapshot)
        self._show_opinions()
        self._lend_policy_layer()

    def _lend_policy_layer(self) -> None:
        is_shown = self.learned.page() is self.learned.policy_page and not self.learned.isHidden()
        self.explain.lend_layer(Layer.POLICY, is_shown)

    def _show_review(self) -> None:
        if self.learned.isHidden():
            self.search.show_page(self.search.search_page)
        self.learned.show_page(self.review)

    def _explanation_changed(self) -> None:
        self.game_card.view.set_layers(self.explain.layers())
        self._show(self.session.snapshot)

    def _setting_edited(self, name: str, value: object) -> None:
        controller, preferences = self.snapshot.controller, self.workbench.preferences
        self.session.configure(controller, **{name: value})
        remembered = preferences.get(_SETTINGS + controller, {})
        preferences.set(_SETTINGS + controller, for_any_game(remembered | {name: value}))

    def _reset_settings(self) -> None:
        self.session.reset_settings(self.snapshot.controller)
        self.workbench.preferences.set(_SETTINGS + self.snapshot.controller, {})


def play_tab(workbench: Workbench) -> PlayTab:
    return cast(PlayTab, workbench.tab("Play"))


def _settings_shown(snapshot: Snapshot) -> tuple[object, ...]:
    return snapshot.settings, snapshot.phase, snapshot.own_game


def _hints(snapshot: Snapshot) -> Hints:
    if snapshot.search_step:
        return (_LEAVE_KEY,) if snapshot.search_step.refusal else _STEPPING_KEYS
    if not snapshot.sides:
        keys = _PLAYING_KEYS if snapshot.person_plays else _WATCHING_KEYS
        has_no_search = snapshot.game is not None and snapshot.game.is_external
        return tuple(key for key in keys if key != _ITERATION_KEY) if has_no_search else keys
    turn = "hand back" if snapshot.player in snapshot.people else "take over"
    pause, rewind = ("P", ",") if snapshot.person_plays else ("Space", "Left, Right")
    ours = ((pause, "pause"), ("R", "restart"), ("H", f"{turn} player {snapshot.player}"), ("F", "other player"))
    return ours if len(snapshot.people) > 1 else (*ours, (rewind, "rewind"))


def _is_replying(snapshot: Snapshot) -> bool:
    """Whether an agent is thinking after a person's move. Its panels then show its last move, or they would flicker."""
    is_live = snapshot.phase is Phase.PLAYING and snapshot.viewer is not None
    return is_live and snapshot.decision is None and snapshot.thinking_since is not None and snapshot.tick > 0


def _why_no_decision(snapshot: Snapshot) -> str:
    label = label_of(snapshot.controller)
    if snapshot.state is None:
        return "No game is open."
    if snapshot.state.status != "running":
        return "The game is over, so there is no move to choose. Step back to see the last search."
    if snapshot.is_search_secret:
        return WITHHELD
    if snapshot.sides and snapshot.player in snapshot.people:
        return f"A person is player {snapshot.player}, so nothing is searching for it. F shows the other player."
    if snapshot.sides and snapshot.own_state and not snapshot.own_state.avatar.alive:
        return f"Player {snapshot.player} is dead, so it makes no more moves. F shows the other player."
    if snapshot.player in snapshot.people and snapshot.state.game.is_external:
        return "You are playing. To have DQN learn this game, choose “the game in Play” in the Train tab."
    if snapshot.player in snapshot.people:
        return "You are playing, so nothing is searching or learning. H hands the game back."
    if snapshot.thinking_since is not None:
        return f"{label} is thinking…" if snapshot.settings is not None else f"{label} is starting…"
    return f"No move has been made here. Press N, and {label} plays one."
