"""What a decision says about the board, drawn over it. Each layer has its own shape, so none needs colour."""

import math
from enum import StrEnum

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from ....engine import SPRITES, Decision, State
from ..icons import DEGREES
from .basics import image_of


class Layer(StrEnum):
    ROLLOUTS = "Rollouts"
    DEATHS = "Deaths"
    LINE = "Line"
    ARROWS = "Arrows"
    SALIENCY = "Saliency"


HELP = {
    Layer.ROLLOUTS: "Dots where the avatar went in simulation. Larger is more often.",
    Layer.DEATHS: "Crosses where simulations were lost. Larger and bolder is more often.",
    Layer.LINE: "The path that the controller expects, and a ring on its target.",
    Layer.ARROWS: "An arrow for each move, sized by visits or value. The chosen one is solid; an unsafe one is barred.",
    Layer.SALIENCY: "The pixels that drive a network's choice glow, and the rest are dimmed.",
}
COSTLY = frozenset(Layer) - {Layer.ARROWS}
"""The layers that a controller collects only when asked to explain."""

_OUTLINE = QColor(8, 10, 16, 220)
_DOT, _CROSS, _PATH, _WHITE = QColor(150, 215, 255, 215), QColor("#ff8f66"), QColor("#ffd84d"), QColor("#ffffff")
_MOST_MARKS, _BOLD_CROSSES = 600, 8
_FAR = 100_000  # pixels; an agent may return any numbers


def has_layer(decision: Decision, layer: Layer) -> bool:
    return {
        Layer.ROLLOUTS: decision.trails is not None,
        Layer.DEATHS: decision.trails is not None,
        Layer.LINE: decision.path is not None or decision.target is not None,
        Layer.ARROWS: decision.values is not None,
        Layer.SALIENCY: decision.saliency is not None,
    }[layer]


def avatar_centre(state: State) -> QPointF | None:
    """In the game's own pixels. A game without sprites has no avatar."""
    if SPRITES not in state.game.capabilities:
        return None
    return QPointF(state.avatar.x + state.game.block / 2, state.avatar.y + state.game.block / 2)


def draw_layers(painter: QPainter, state: State, decision: Decision, layers: frozenset[Layer]) -> None:
    """Paint in the game's own pixels."""
    game = state.game
    block = game.block
    if Layer.SALIENCY in layers and decision.saliency is not None:
        _dim_all_but(painter, decision.saliency, QRectF(0, 0, game.width * block, game.height * block))
    avatar = avatar_centre(state)
    around = QPainterPath()
    around.addRect(QRectF(0, 0, game.width * block, game.height * block))
    if avatar is not None:
        around.addEllipse(avatar, block * 0.48, block * 0.48)
    painter.save()
    painter.setClipPath(around, Qt.ClipOperation.IntersectClip)  # every rollout starts on the avatar, and would hide it
    if Layer.ROLLOUTS in layers and decision.trails is not None:
        painter.setPen(QPen(_OUTLINE, 0))
        painter.setBrush(_DOT)
        for centre, size in _marks(decision.trails.visits, block):
            painter.drawEllipse(centre, block * (0.05 + 0.17 * size), block * (0.05 + 0.17 * size))
    if Layer.LINE in layers:
        _draw_plan(painter, decision, block)
    painter.restore()
    if Layer.DEATHS in layers and decision.trails is not None:
        _draw_deaths(painter, decision.trails.deaths, block)
    if Layer.ARROWS in layers and decision.values is not None and avatar is not None and state.avatar.alive:
        _draw_arrows(painter, decision, avatar, block)


def _marks(counts: np.ndarray, block: int) -> list[tuple[QPointF, float]]:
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
    marks = _marks(deaths, block)
    for chosen, opacity in ((marks[:-_BOLD_CROSSES], 0.3), (marks[-_BOLD_CROSSES:], 1.0)):
        crosses = QPainterPath()
        for centre, size in chosen:
            _add_cross(crosses, centre, block * (0.1 + 0.17 * size))
        painter.setOpacity(opacity)
        _stroke(painter, crosses, _CROSS, block * 0.075)


def _add_cross(path: QPainterPath, centre: QPointF, reach: float) -> None:
    for slope in (reach, -reach):
        path.moveTo(centre - QPointF(reach, slope))
        path.lineTo(centre + QPointF(reach, slope))


def _stroke(painter: QPainter, path: QPainterPath, color: QColor, width: float) -> None:
    """A light line with a dark edge, which shows on any ground."""
    for ink, breadth in ((_OUTLINE, width * 1.9), (color, width)):
        painter.strokePath(
            path, QPen(ink, breadth, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
        )


def _draw_plan(painter: QPainter, decision: Decision, block: int) -> None:
    plan = QPainterPath()
    if decision.path is not None and len(decision.path):
        points = [QPointF(x, y) for x, y in np.clip(np.nan_to_num(decision.path[:_MOST_MARKS]), -_FAR, _FAR).tolist()]
        plan.addPolygon(QPolygonF(points))
        end = points[-1]
        plan.addRect(QRectF(end.x() - block * 0.07, end.y() - block * 0.07, block * 0.14, block * 0.14))
    if decision.target is not None:
        target = QPointF(*decision.target)
        plan.addEllipse(target, block * 0.62, block * 0.62)
        for degrees in DEGREES.values():
            ray = QLineF.fromPolar(block, degrees).p2()
            plan.moveTo(target + ray * 0.5)
            plan.lineTo(target + ray * 0.8)
    _stroke(painter, plan, _PATH, block * 0.085)


def action_shares(decision: Decision) -> np.ndarray:
    """How much each action is favoured, up to 1: by visits, or else by its value between the worst and the best."""
    assert decision.values is not None
    if (visits := decision.values.visits) is not None:
        return np.maximum(visits, 0) / max(1, visits.max(initial=0))
    values = decision.values.values.astype(float)
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(values))
    low, spread = values[known].min(), np.ptp(values[known])
    return np.where(known, 0.1 + 0.9 * (values - low) / spread if spread else 1.0, 0.0)


def _draw_arrows(painter: QPainter, decision: Decision, centre: QPointF, block: int) -> None:
    assert decision.values is not None
    for action, share in zip(decision.values.actions, action_shares(decision).tolist(), strict=True):
        chosen = action == decision.action
        if action not in DEGREES:
            if chosen:
                ring = QPainterPath()
                ring.addEllipse(centre, block * 0.6, block * 0.6)
                _stroke(painter, ring, _WHITE, block * 0.05)
            continue
        place = QTransform().translate(centre.x(), centre.y()).rotate(DEGREES[action]).scale(block, block)
        if action in decision.values.unsafe:
            bar = QPainterPath()
            bar.addPolygon(place.map(QPolygonF([QPointF(0.62, -0.3), QPointF(0.62, 0.3)])))
            _stroke(painter, bar, _CROSS, block * 0.13)
        elif share > 0:
            tip, half = 0.78 + 0.5 * share, 0.04 + 0.06 * share
            neck = tip - 0.16 - 0.18 * share
            side = [(0.55, half), (neck, half), (neck, half * 2.7)]
            outline = [*side, (tip, 0), *((x, -y) for x, y in reversed(side))]
            painter.setPen(QPen(_OUTLINE if chosen else _WHITE, block * 0.04))
            painter.setBrush(_WHITE if chosen else QColor(8, 10, 16, 150))
            painter.drawPolygon(place.map(QPolygonF([QPointF(x, y) for x, y in outline])))


def _dim_all_but(painter: QPainter, saliency: np.ndarray, screen: QRectF) -> None:
    share = np.clip(np.nan_to_num(saliency), 0, 1)
    veil = np.zeros((*share.shape, 4), np.uint8)
    veil[..., :3] = np.sqrt(share)[..., None] * (255, 230, 120)
    veil[..., 3] = 100 + 70 * share
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(screen, image_of(veil))
