"""A session's game with what surrounds it: score and status above, the legend and the keys below."""

import math
import time
from collections import deque
from collections.abc import Iterable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from ....engine import MODEL, SPRITES, Action, Game, State
from ....engine.drawing import Renderer
from ....engine.key_maps import NO_KEY
from ...problems import counted
from ...session import Phase, Snapshot
from .. import theme
from ..key_layouts import key_name
from .basics import STRETCH, Card, Label, SentencesLabel, boxed, column, image_of, row, scrolling, tooltip
from .drawing import RIGHT, draw_text
from .facts import Facts
from .flow import Flow
from .game_view import GameView
from .overlay_legend import layer_entries
from .results import outcome_of_two, pair, scores_in_words
from .search_panel import label_of

Hints = tuple[tuple[str, str], ...]
"""Keys, and what each does."""

_LEGEND_PX = 16
_LEGEND_TYPES = 24
_SIDE_PX, _SIDE_TYPES = 170, 8
_SHORT_PX, _LEGEND_SIDE_PX = 560, 196
_MARGIN_PX, _GAP_PX = 9, 10
_ROWS_PX, _LEGEND_BELOW_PX = 130, 36  # about what the rows around the picture take, and the legend besides
_SLOW_S = 0.5  # thinking for longer than this is worth saying


class _Status(QWidget):
    """A few words and a light in the player's colour, which pulses while the game runs."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._controller, self._busy = "", "", False
        self._ticks: deque[tuple[float, int]] = deque(maxlen=3)
        theme.follow(self, lambda: self.setFixedSize(theme.zoomed(150) + 20, theme.zoomed(24)))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        now = time.perf_counter()
        slowest = min(snapshot.sides or (snapshot,), key=lambda side: side.thinking_since or now)
        thought_s = now - (slowest.thinking_since or now)
        text = self._describe(snapshot, now)
        if thought_s > _SLOW_S:
            text = f"{'Starting' if slowest.settings is None else 'Thinking'}, {thought_s:.0f} s"
        busy = snapshot.phase.is_moving or thought_s > _SLOW_S
        if (text, snapshot.decided_by, busy) != (self.text, self._controller, self._busy):
            self.text, self._controller, self._busy = text, snapshot.decided_by, busy
            self.update()
        elif busy:
            self.update(self.width() - 14, 0, 14, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.current()
        glow = 0.7 + 0.3 * math.sin(time.perf_counter() * 5)
        with QPainter(self) as painter:
            draw_text(painter, self.rect().adjusted(0, 0, -17, 0), self.text, colors.muted, align=RIGHT)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            light = theme.blend(colors.card, theme.controller_color(self._controller), glow)
            painter.setBrush(light if self._busy else QColor(colors.border))
            painter.drawEllipse(QPointF(self.width() - 7, self.height() / 2), 4.5, 4.5)

    def _describe(self, snapshot: Snapshot, now: float) -> str:
        if snapshot.phase not in (Phase.PLAYING, Phase.REPLAYING):
            self._ticks.clear()
            if snapshot.state is None or snapshot.state.status != "running":
                return "" if snapshot.state is None else "Game over"
            return "Get ready" if snapshot.phase is Phase.COUNTDOWN else "Paused"
        if snapshot.phase is Phase.PLAYING and snapshot.waits_for_key:
            return "Waiting for a key" if len(snapshot.people) > 1 else "Waiting for your key"
        if not self._ticks or now - self._ticks[-1][0] > 1:
            self._ticks.append((now, snapshot.tick))
        (then, first), (latest, last) = self._ticks[0], self._ticks[-1]
        verb = "Playing" if snapshot.phase is Phase.PLAYING else "Replaying"
        return f"{verb}, {(last - first) / (latest - then):.0f} ticks/s" if last > first else verb


class GameCard(Card):
    """`hints` are the owner's own keys. A person's game keys are added to them. `footer` takes more rows.

    Without `legend_below`, the legend is shown only where it fits beside the game.
    """

    def __init__(self, hints: Hints = (), *, legend_below: bool = True) -> None:
        super().__init__()
        self.view, self.facts, self.status = GameView(), Facts(16), _Status()
        self.goal = SentencesLabel()
        self.goal.setAccessibleName("The goal")
        self.goal.hide()
        self._offers_goal = True
        self.hints, self.outcome_hint, self.resume_hint = hints, "", ""
        self._legend, self._keys = Flow(12, 2), Flow(12, 2)
        self._game: Game | None = None
        self._is_beside, self._legend_below = False, legend_below
        self._sprite_types = 0
        self._shown_hints: Hints | None = None
        self.top = row((self.facts, 1), self.status)
        self._legend_box = boxed(self._legend)
        self._notes_column = column(self._legend_box, boxed(self._keys), spacing=6)
        self._notes = boxed(self._notes_column)
        self._legend_beside = column(STRETCH)
        self._legend_area = scrolling(boxed(self._legend_beside))
        self._legend_area.hide()
        self._middle = row(self.view, self._legend_area, spacing=_GAP_PX)
        self.footer = column(self._notes, spacing=5)
        self.setLayout(
            column(
                self.top, self.goal, (self._middle, 1), self.footer, spacing=5, margin=(_MARGIN_PX, 7, _MARGIN_PX, 7)
            )
        )
        self.view.layers_changed.connect(self._fill_legend)

    def show_snapshot(self, snapshot: Snapshot, imagined: State | None = None) -> None:
        """Cheap enough for every frame. An `imagined` state is shown in place of the real one."""
        state = imagined or _picture_of(snapshot)
        self.status.show_snapshot(snapshot)
        is_plain = imagined or snapshot.is_search_secret or (snapshot.viewer is not None and snapshot.phase.is_moving)
        self.view.show_state(
            state, None if is_plain else snapshot.decision, snapshot.player if snapshot.sides else None
        )
        if state is None:
            return
        if state.game is not self._game:
            self._game = state.game
            self._fill_legend()
            self._show_goal(state.game)
            self._arrange()
        self.facts.set_facts(self.facts_of(state, snapshot))
        self.view.set_message(*(("", "") if imagined else self.message(state, snapshot)))
        hints = (*_game_hints(state.game, snapshot), *self.hints)
        if hints != self._shown_hints:
            self._shown_hints = hints
            self._keys.replace([boxed(row(Label(key, "key"), Label(use, "caption"), spacing=4)) for key, use in hints])

    def offer_goal(self, is_offered: bool) -> None:
        self._offers_goal = is_offered
        self.goal.setVisible(is_offered and bool(self.goal.text()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _fill_legend(self) -> None:
        sprites = _sprite_entries(self._game) if self._game else []
        self._sprite_types = len(sprites)
        layers = [_entry(each.picture(), each.name, each.tip) for each in layer_entries(self.view.layers)]
        self._legend.replace(sprites + layers)

    def _show_goal(self, game: Game) -> None:
        goal = " ".join(game.goal.split()) if isinstance(game.goal, str) else ""  # a game may use the name otherwise
        self.goal.setText(goal)
        self.offer_goal(self._offers_goal)

    def _arrange(self) -> None:
        """A tall game needs the height, so the legend and the keys go beside it where there is room."""
        game = self._game
        side_px = theme.zoomed(_SIDE_PX)
        is_tall = game is not None and game.height > game.width
        beside = is_tall and self.width() - side_px > self.height() * 0.8 and self._sprite_types <= _SIDE_TYPES
        self._notes.setMaximumWidth(side_px if beside else self.maximumWidth())
        self._notes.setMinimumWidth(side_px if beside else 0)
        self._legend_box.setVisible(beside or self._legend_below)
        if beside != self._is_beside:
            self._is_beside = self._legend.one_a_line = self._keys.one_a_line = beside
            self._legend.invalidate()
            self._keys.invalidate()
            (self._middle if beside else self.footer).addWidget(self._notes)
            self._middle.setAlignment(self._notes, Qt.AlignmentFlag.AlignBottom)
        self._place_legend(game is not None and self._legend_below and not beside and self._needs_height(game))

    def _needs_height(self, game: Game) -> bool:
        """Whether the window is short, and the picture would be larger with the legend beside it than below."""
        width, height = self.width() - 2 * _MARGIN_PX, self.height() - theme.zoomed(_ROWS_PX)
        below = min(width / game.width, (height - theme.zoomed(_LEGEND_BELOW_PX)) / game.height)
        beside = min((width - theme.zoomed(_LEGEND_SIDE_PX) - _GAP_PX) / game.width, height / game.height)
        return self.height() < theme.zoomed(_SHORT_PX) and self._sprite_types > 0 and beside > below

    def _place_legend(self, alone_beside: bool) -> None:
        self._legend_area.setFixedWidth(theme.zoomed(_LEGEND_SIDE_PX))
        self._legend_area.setVisible(alone_beside)
        if alone_beside != (self._legend_beside.indexOf(self._legend_box) >= 0):
            (self._legend_beside if alone_beside else self._notes_column).insertWidget(0, self._legend_box)

    def facts_of(self, state: State, snapshot: Snapshot) -> dict[str, str]:
        return _facts_of_two(state, snapshot) if snapshot.sides else _facts(state, snapshot)

    def message(self, state: State, snapshot: Snapshot) -> tuple[str, str]:
        """The title and the text of the card over the game, or two empty strings for none."""
        if state.status != "running":
            loss = "Game over" if state.game.is_external else "Loss"  # an environment may have no way to win
            title = f"{'Win' if state.status == 'win' else loss} with {counted(state.score, 'point')}"
            if snapshot.sides:
                title = f"{outcome_of_two(state.outcomes)}, {scores_in_words(state.scores)}"
            return title, f"{state.ending}\n{self.outcome_hint}".strip()
        if snapshot.phase is Phase.COUNTDOWN and snapshot.countdown:
            return str(snapshot.countdown), _whose_turn(snapshot)
        if snapshot.phase is Phase.PAUSED and snapshot.person_plays and not snapshot.in_past:
            return "Paused", self.resume_hint
        return "", ""


def _picture_of(snapshot: Snapshot) -> State | None:
    return snapshot.state if snapshot.state is None or snapshot.viewer is None else snapshot.state.side(snapshot.viewer)


def _whose_turn(snapshot: Snapshot) -> str:
    if len(snapshot.people) > 1:
        return "Get ready, both"
    return "Your turn" if snapshot.viewer is None else f"You are player {snapshot.viewer}"


def _facts_of_two(state: State, snapshot: Snapshot) -> dict[str, str]:
    """Each figure is a pair. A person is not told the health and resources of an avatar that they cannot see."""
    facts = {"tick": f"{state.tick:,}"} | {
        f"player {n}": label_of(side.decided_by)[:14] for n, side in enumerate(snapshot.sides)
    }
    facts["score"] = scores_in_words(state.scores)
    if state.status != "running":
        facts["outcome"] = pair(state.outcomes)
    sides, drawn = [state.side(0), state.side(1)], {kind.name for kind in state.game.types if kind.drawn}
    is_known = [snapshot.viewer in (None, n) or side.avatar.type in drawn for n, side in enumerate(sides)]

    def figures(amounts: Iterable[int]) -> str:
        return pair(f"{amount:,}" if known else "?" for amount, known in zip(amounts, is_known, strict=True))

    if any(side.avatar.max_health > 0 or side.avatar.health > 0 for side in sides):
        facts["health"] = figures(side.avatar.health for side in sides)
    names = dict.fromkeys(name for side, known in zip(sides, is_known, strict=True) if known for name in side.resources)
    return facts | {f"{name} ": figures(side.resources.get(name, 0) for side in sides) for name in names}


def _facts(state: State, snapshot: Snapshot) -> dict[str, str]:
    facts = {"player": label_of(snapshot.decided_by), "score": f"{state.score:,}", "tick": f"{state.tick:,}"}
    if state.game.player is not None:  # one side, as in training
        facts["other's score"] = f"{state.scores[1 - state.game.player]:,}"
    if SPRITES in state.game.capabilities and ((avatar := state.avatar).max_health > 0 or avatar.health > 0):
        facts["health"] = f"{avatar.health} / {max(avatar.health, avatar.max_health)}"
    if MODEL in state.game.capabilities:  # the space keeps a resource that is called "score" or "health" apart
        facts |= {f"{name} ": f"{amount:,}" for name, amount in state.resources.items()}
    return facts


def _game_hints(game: Game, snapshot: Snapshot) -> Hints:
    """No letter is named for moving, since those keys go by position and Qt cannot tell what a layout prints there."""
    if not snapshot.person_plays:
        return ()
    if game.key_map:
        return tuple((keys, action.lower()) for action, keys in game.key_map.texts.items() if keys not in ("", NO_KEY))
    if len(snapshot.people) > 1:
        return tuple(_keys_of_one_of_two(game.side(player), player) for player in snapshot.people)
    game = game.side(min(snapshot.people)) if snapshot.sides else game
    bound = {key: action for key, action in game.controls.items() if action in game.actions and action != Action.NIL}
    moves = [key for key, action in bound.items() if key == action != Action.USE]
    hints = [("Arrows" if len(moves) == 4 else ", ".join(map(_key_for, moves)), "move")] if moves else []
    hints += [(_key_for(key), action.lower()) for key, action in bound.items() if key not in moves]
    return (*hints, *[(_key_for(Action.NIL), "wait a tick")] * snapshot.waits_for_key)


def _keys_of_one_of_two(side: Game, player: int) -> tuple[str, str]:
    moves, use = (("WASD", "Space"), ("Arrows", key_name("Enter")))[player]
    return f"{moves}, {use}" if Action.USE in side.actions else moves, f"player {player}"


def _key_for(standard_action: str) -> str:
    return {"USE": "Space", "NIL": "X"}.get(standard_action, standard_action.capitalize())


def _entry(picture: QPixmap, name: str, tip: str = "") -> QWidget:
    swatch = Label()
    picture.setDevicePixelRatio(picture.height() / _LEGEND_PX)
    swatch.setPixmap(picture)
    entry = boxed(row(swatch, Label(name[:30], "caption"), spacing=4))
    entry.setToolTip(tooltip(tip))
    return entry


def _sprite_entries(game: Game) -> list[QWidget]:
    items = Renderer(game, 1).legend(2 * _LEGEND_PX)
    entries = [_entry(QPixmap.fromImage(image_of(item.image)), item.name) for item in items[:_LEGEND_TYPES]]
    if rest := items[_LEGEND_TYPES:]:
        entries.append(Label(f"and {len(rest)} more", "caption"))
        entries[-1].setToolTip(tooltip(", ".join(item.name for item in rest)))
    return entries
