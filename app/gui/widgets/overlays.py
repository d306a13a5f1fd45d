"""What a decision says about the board, drawn over it. Each layer has its own shape, so none needs colour."""

import math
from enum import StrEnum

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from ....engine import SPRITES, Decision, Game, State
from ....engine.decision import ActionValues, RolloutMap
from ..icons import DEGREES
from . import board_marks as marks
from .basics import image_of


class Layer(StrEnum):
    ROLLOUTS = "Rollouts"
    DEATHS = "Deaths"
    LINE = "Line"
    ARROWS = "Arrows"
    POLICY = "Policy"
    SALIENCY = "Saliency"


HELP = {
    Layer.ROLLOUTS: "Cells are tinted where the avatar went in simulation. Brighter is more often.",
    Layer.DEATHS: "Crosses where simulations were lost. Larger and bolder is more often.",
    Layer.LINE: "The path that the controller expects, and a ring on its target.",
    Layer.ARROWS: "An arrow for each move, sized by visits or value. The chosen one is solid; an unsafe one is barred.",
    Layer.POLICY: "Arrows for what the rollout policy would do in each cell nearby, and four of its rollouts as paths.",
    Layer.SALIENCY: "The pixels that drive a network's choice glow, and the rest are dimmed.",
}
USUAL = frozenset(Layer) - {Layer.POLICY, Layer.SALIENCY}
"""The layers that are on at first."""
COSTLY = frozenset(Layer) - {Layer.ARROWS}
"""The layers that a controller collects only when asked to explain."""

_SAMPLE_SHIFTS = (-0.4, 0.4, -0.28, 0.28)  # in cells
_MOST_MARKS, _BOLD_CROSSES = 600, 8
_FAR = 100_000  # pixels; an agent may return any numbers


def has_layer(decision: Decision, layer: Layer) -> bool:
    return {
        Layer.ROLLOUTS: decision.trails is not None,
        Layer.DEATHS: decision.trails is not None,
        Layer.LINE: decision.path is not None or decision.target is not None,
        Layer.ARROWS: decision.values is not None,
        Layer.POLICY: decision.rollout_map is not None,
        Layer.SALIENCY: decision.saliency is not None,
    }[layer]


def avatar_centre(state: State) -> QPointF | None:
    """In the game's own pixels. A game without sprites has no avatar."""
    if SPRITES not in state.game.capabilities:
        return None
    return QPointF(state.avatar.x + state.game.block / 2, state.avatar.y + state.game.block / 2)


def place_of_death(state: State) -> QPointF | None:
    """Where the avatar died, if it has. One that fell out of the level is placed at the edge."""
    if (centre := avatar_centre(state)) is None or state.avatar.alive or state.status == "win":
        return None
    game, half = state.game, state.game.block / 2
    right, bottom = game.width * game.block - half, game.height * game.block - half
    return QPointF(min(max(centre.x(), half), right), min(max(centre.y(), half), bottom))


def draw_layers(painter: QPainter, state: State, decision: Decision, layers: frozenset[Layer]) -> None:
    """Paint in the game's own pixels."""
    game = state.game
    block = game.block
    if Layer.SALIENCY in layers and decision.saliency is not None:
        _dim_all_but(painter, decision.saliency, QRectF(0, 0, game.width * block, game.height * block))
    avatar = avatar_centre(state)
    if Layer.ROLLOUTS in layers and decision.trails is not None:
        for centre, size in _most_counted(decision.trails.visits, block):
            if avatar is None or (centre - avatar).manhattanLength() > block / 2:  # where every rollout starts
                marks.draw_visit(painter, centre, block, size)
    around = QPainterPath()
    around.addRect(QRectF(0, 0, game.width * block, game.height * block))
    if avatar is not None:
        around.addEllipse(avatar, block * 0.48, block * 0.48)
    painter.save()
    painter.setClipPath(around, Qt.ClipOperation.IntersectClip)  # the line starts on the avatar, and would hide it
    if Layer.LINE in layers:
        _draw_plan(painter, decision, block)
    painter.restore()
    if Layer.POLICY in layers and decision.rollout_map is not None:
        _draw_policy(painter, decision.rollout_map, game)
    if Layer.DEATHS in layers and decision.trails is not None:
        _draw_deaths(painter, decision.trails.deaths, block)
    if Layer.ARROWS in layers and decision.values is not None and avatar is not None and state.avatar.alive:
        _draw_arrows(painter, decision, avatar, block)


def _most_counted(counts: np.ndarray, block: int) -> list[tuple[QPointF, float]]:
    """The centres of the most counted cells, the least first, with sizes up to 1 on a logarithmic scale."""
    flat = counts.ravel()
    cells = np.flatnonzero(flat > 0)
    cells = cells[np.argsort(flat[cells])[-_MOST_MARKS:]]
    sizes = (np.log1p(flat[cells], dtype=float) / math.log1p(max(flat.max(initial=0), 8))) ** 2
    rows, columns = np.divmod(cells, counts.shape[1])
    return [
        (QPointF((x + 0.5) * block, (y + 0.5) * block), size)
        for x, y, size in zip(columns.tolist(), rows.tolist(), sizes.tolist(), strict=True)
    ]


def _draw_deaths(painter: QPainter, deaths: np.ndarray, block: int) -> None:
    """A long search dies almost everywhere, so only the worst places may cover the game."""
    places = _most_counted(deaths, block)
    for chosen, opacity in ((places[:-_BOLD_CROSSES], 0.3), (places[-_BOLD_CROSSES:], 1.0)):
        crosses = QPainterPath()
        for centre, size in chosen:
            crosses.addPath(marks.cross(centre, block * (0.1 + 0.17 * size)))
        painter.setOpacity(opacity)
        marks.stroke(painter, crosses, marks.DEATH, block * 0.075)


def _points(path: np.ndarray) -> list[QPointF]:
    return [QPointF(x, y) for x, y in np.clip(np.nan_to_num(path[:_MOST_MARKS]), -_FAR, _FAR).tolist()]


def _draw_plan(painter: QPainter, decision: Decision, block: int) -> None:
    plan = marks.line_through([] if decision.path is None else _points(decision.path), block * 0.07)
    if decision.target is not None:
        target = QPointF(*decision.target)
        plan.addEllipse(target, block * 0.62, block * 0.62)
        for degrees in DEGREES.values():
            ray = QLineF.fromPolar(block, degrees).p2()
            plan.moveTo(target + ray * 0.5)
            plan.lineTo(target + ray * 0.8)
    marks.stroke(painter, plan, marks.LINE, block * 0.085)


def _draw_policy(painter: QPainter, found: RolloutMap, game: Game) -> None:
    """The samples run along different sides of a cell, clear of one another and of the arrows."""
    for sample, shift in zip(found.samples, _SAMPLE_SHIFTS, strict=False):
        path = marks.line_through(_points(sample + shift * game.block), game.block * 0.04)
        marks.stroke(painter, path, marks.SAMPLE, game.block * 0.04)
    actions = [game.all_actions[code] for code in found.actions.tolist()]
    for centre, odds in zip(_points((found.cells + 0.5) * game.block), found.probabilities.tolist(), strict=False):
        marks.draw_odds(painter, centre, game.block, zip(actions, odds, strict=True))


def action_shares(judged: ActionValues) -> np.ndarray:
    """How much each action is favoured, up to 1: by visits, or else by its value between the worst and the best."""
    if (visits := judged.visits) is not None:
        return np.maximum(visits, 0) / max(1, visits.max(initial=0))
    values = judged.values.astype(float)
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(values))
    low, spread = values[known].min(), np.ptp(values[known])
    return np.where(known, 0.1 + 0.9 * (values - low) / spread if spread else 1.0, 0.0)


def _draw_arrows(painter: QPainter, decision: Decision, centre: QPointF, block: int) -> None:
    assert decision.values is not None
    for action, share in zip(decision.values.actions, action_shares(decision.values).tolist(), strict=True):
        chosen = action == decision.action
        if action not in DEGREES:
            if chosen:
                marks.stroke(painter, marks.ring(centre, block * 0.6), marks.WHITE, block * 0.05)
            continue
        place = marks.facing(action, centre, block)
        if action in decision.values.unsafe:
            bar = marks.line_through(place.map(QPointF(0.62, y)) for y in (-0.3, 0.3))
            marks.stroke(painter, bar, marks.DEATH, block * 0.13)
        elif share > 0:
            tip = 0.78 + 0.5 * share
            painter.setPen(QPen(marks.OUTLINE if chosen else marks.WHITE, block * 0.04))
            painter.setBrush(marks.WHITE if chosen else QColor(8, 10, 16, 150))
            painter.drawPolygon(place.map(marks.arrow(0.55, tip - 0.16 - 0.18 * share, tip, 0.04 + 0.06 * share)))


def _dim_all_but(painter: QPainter, saliency: np.ndarray, screen: QRectF) -> None:
    share = np.clip(np.nan_to_num(saliency), 0, 1)
    veil = np.zeros((*share.shape, 4), np.uint8)
    veil[..., :3] = np.sqrt(share)[..., None] * (255, 230, 120)
    veil[..., 3] = 100 + 70 * share
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(screen, image_of(veil))
