"""A search tree as a diagram and as an outline. A node is known by its moves, so it outlasts a change of tree."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QHeaderView, QToolTip, QTreeWidget, QTreeWidgetItem, QWidget

from ....engine import Decision
from ....engine.actions import ACTIONS
from ....engine.decision import Tree
from .. import icons, theme
from .basics import number, tooltip
from .drawing import CENTRE, RIGHT, draw_text
from .export import Rows, Tables

Moves = tuple[str, ...]
_COLUMN_PX = 52
_THINNEST_PX = 3.0  # a node with less room than this is left out, until its parent is opened
_MOST_IN_A_COLUMN = 75
_NAMED_PX = 12  # a node with this much room shows its move
_MOVES = Qt.ItemDataRole.UserRole


def spell(moves: Moves) -> str:
    return " ".join(move.capitalize() for move in moves)


class Nodes:
    """A tree's arrays as lists, with each node's children in the order of their actions' codes."""

    def __init__(self, tree: Tree, all_actions: Moves = ACTIONS) -> None:
        self.visits: list[int] = tree.visits.tolist()
        self.values: list[float] = tree.value.tolist()
        self._parents: list[int] = tree.parent.tolist()
        self._codes: list[int] = tree.action.tolist()
        self._all_actions = all_actions
        self.children: list[list[int]] = [[] for _ in self._parents]
        for node in sorted(range(1, len(self._parents)), key=self._codes.__getitem__):
            self.children[self._parents[node]].append(node)

    def action(self, node: int) -> str:
        return self._all_actions[self._codes[node]]

    def moves(self, node: int) -> Moves:
        moves = []
        while node > 0:
            moves.append(self.action(node))
            node = self._parents[node]
        return tuple(reversed(moves))

    def follow(self, moves: Moves) -> list[int]:
        """The root and the nodes along these moves, as far as the tree has them."""
        path = [0]
        for move in moves:
            matches = [child for child in self.children[path[-1]] if self.action(child) == move]
            if not matches:
                break
            path.append(matches[0])
        return path

    def rows(self) -> Rows:
        listed = enumerate(zip(self._parents, self.visits, self.values, strict=True))
        rows = [(node, parent, " ".join(self.moves(node)), visits, value) for node, (parent, visits, value) in listed]
        return ("node", "parent", "moves", "visits", "value"), rows


def nodes_of(decision: Decision | None, all_actions: Moves) -> Nodes | None:
    if decision is None or decision.tree is None or not len(decision.tree.parent):
        return None
    return Nodes(decision.tree, all_actions)


class _Spot(NamedTuple):
    node: int
    centre: QPointF
    room: float  # its share of the height
    parent: QPointF | None


class TreeDiagram(QWidget):
    """Each node gets room by its visits. A click chooses a node; a double click opens it, or closes the leftmost."""

    chosen = Signal(object)  # its moves
    all_actions: Moves = ACTIONS  # the game's

    def __init__(self) -> None:
        super().__init__()
        self.nodes: Nodes | None = None
        self.opened: Moves = ()
        self._line: Moves = ()
        self._selected: Moves | None = None
        self._controller = ""
        self.setMinimumSize(110, 96)

    def show_decision(self, decision: Decision | None, controller: str = "") -> None:
        self.nodes, self._controller = nodes_of(decision, self.all_actions), controller
        self._line = decision.line if decision else ()
        self.update()

    def select(self, moves: Moves | None) -> None:
        self._selected = moves
        self.update()

    def spots(self) -> list[_Spot]:
        if (nodes := self.nodes) is None:
            return []
        columns = max(2, (self.width() - 20) // _COLUMN_PX)
        placed = [(nodes.follow(self.opened)[-1], 0, 2.0, self.height() - theme.zoomed(14) - 4.0, -1)]
        thinnest = max(_THINNEST_PX, self.height() / _MOST_IN_A_COLUMN)
        for index, (node, depth, top, room, _) in enumerate(placed):  # the list grows, level by level
            if depth == columns:
                break
            visits = [nodes.visits[child] for child in nodes.children[node]]
            unit = room / max(1, nodes.visits[node], sum(visits))
            shares = zip(nodes.children[node], visits, strict=True)
            shares = [(child, count * unit) for child, count in shares if count * unit >= thinnest or depth == 0]
            top += (room - sum([share for _, share in shares])) / 2
            for child, share in shares:
                placed.append((child, depth + 1, top, share, index))
                top += share
        pitch = (self.width() - 20) / max(2, placed[-1][1])
        centres = [QPointF(10 + depth * pitch, top + room / 2) for _, depth, top, room, _ in placed]
        return [
            _Spot(node, centre, room, centres[parent] if parent >= 0 else None)
            for (node, _, _, room, parent), centre in zip(placed, centres, strict=True)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        if (nodes := self.nodes) is None:
            return
        colors, color, spots = theme.current(), theme.controller_color(self._controller), self.spots()
        expected = set(nodes.follow(self._line))
        selected = nodes.follow(self._selected)[-1] if self._selected else None
        faint = theme.blend(colors.card, colors.muted, 0.4)
        named = [spot for spot in spots if spot.room >= _NAMED_PX or spot.node in expected or spot.node == selected]
        unnamed = [spot for spot in spots if spot.room < _NAMED_PX]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            thin_edges = QPainterPath()  # most nodes are unnamed, so these are drawn at once with the cheapest pen
            for spot in unnamed:
                _add_edge(thin_edges, spot)
            painter.strokePath(thin_edges, QPen(faint, 0 if self.devicePixelRatioF() < 1.5 else 1))
            painter.setPen(QPen(QColor(colors.muted), 3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawPoints([spot.centre for spot in unnamed])
            for spot in sorted(named, key=lambda spot: spot.node in expected):
                _add_edge(edge := QPainterPath(), spot)
                width = max(2.0 if spot.node in expected else 1.0, 9 * spot.room / spots[0].room)
                painter.strokePath(edge, QPen(color if spot.node in expected else faint, width))
            for spot in sorted(named, key=lambda spot: spot.node in expected):
                radius = 8.0 if spot.room >= 17 else 6.0
                fill = color if spot.node in expected else QColor(colors.border)
                painter.setPen(QPen(QColor(colors.text), 2) if spot.node == selected else Qt.PenStyle.NoPen)
                painter.setBrush(fill)
                painter.drawEllipse(spot.centre, radius, radius)
                if spot.node:
                    icons.draw_action(painter, nodes.action(spot.node), spot.centre, radius * 0.6, theme.ink_on(fill))
            below = spell(nodes.moves(spots[0].node))
            caption = f"after {below}" if below else "double-click a node to expand it"
            foot = QRectF(0, self.height() - theme.zoomed(14), self.width(), theme.zoomed(14))
            draw_text(painter, foot, caption, colors.muted, theme.font(10), CENTRE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.nodes and (spot := self._spot_at(event.position())):
            self.chosen.emit(self.nodes.moves(spot.node))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_at(event.position())
        moves = self.nodes.moves(spot.node) if self.nodes and spot else ()
        self.opened = moves if spot and spot.parent is not None else moves[:-1]
        self.update()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        text = "Thicker is more visited, and the expected line is coloured. Double-click the leftmost node to go back."
        if (nodes := self.nodes) and (spot := self._spot_at(QPointF(event.pos()))):
            name = spell(nodes.moves(spot.node)) or "The root"
            text = f"{name}\n{nodes.visits[spot.node]:,} visits, value {number(nodes.values[spot.node])}"
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def _spot_at(self, point: QPointF) -> _Spot | None:
        nearest = min(self.spots(), key=lambda spot: (spot.centre - point).manhattanLength(), default=None)
        return nearest if nearest and (nearest.centre - point).manhattanLength() < 16 else None


def _add_edge(path: QPainterPath, spot: _Spot) -> None:
    if spot.parent is not None:
        bend = QPointF((spot.centre.x() - spot.parent.x()) / 2, 0)
        path.moveTo(spot.parent)
        path.cubicTo(spot.parent + bend, spot.centre - bend, spot.centre)


class TreeOutline(QTreeWidget):
    """Every node that a decision kept, with its numbers. Rows are made only under nodes that are expanded."""

    chosen = Signal(object)  # its moves
    all_actions: Moves = ACTIONS  # the game's

    def __init__(self) -> None:
        super().__init__()
        self._decision: Decision | None = None
        self._nodes: Nodes | None = None
        self.setHeaderLabels(["Move", "Visits", "Share", "Value"])
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        theme.follow(self, lambda: self.header().setDefaultSectionSize(theme.zoomed(70)))
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        _align(self.headerItem())
        self.itemExpanded.connect(self._fill)
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)

    def show_decision(self, decision: Decision | None) -> None:
        self._decision = decision
        if self.isVisible():
            self._nodes = nodes_of(decision, self.all_actions)
            self._fill(self.invisibleRootItem())

    def tables(self) -> Tables:
        return {"tree": nodes.rows} if (nodes := nodes_of(self._decision, self.all_actions)) else {}

    def showEvent(self, event: QShowEvent) -> None:
        self.show_decision(self._decision)

    def _choose(self, item: QTreeWidgetItem) -> None:
        self.chosen.emit(_moves_of(item))

    def _fill(self, parent: QTreeWidgetItem) -> None:
        """Update rows in place, so that what is expanded and scrolled to stays while the game plays."""
        nodes, moves = self._nodes, _moves_of(parent)
        path = nodes.follow(moves) if nodes else []
        found = {nodes.action(n): n for n in nodes.children[path[-1]]} if nodes and len(path) > len(moves) else {}
        if [_moves_of(parent.child(index))[-1] for index in range(parent.childCount())] != list(self.all_actions):
            parent.takeChildren()
            for action in self.all_actions:
                item = QTreeWidgetItem(parent, [action.capitalize()])
                item.setData(0, _MOVES, "\n".join((*moves, action)))
                _align(item)
        line = self._decision.line if self._decision else ()
        for index, action in enumerate(self.all_actions):
            item, node = parent.child(index), found.get(action)
            assert item is not None
            item.setHidden(node is None)
            if node is None or nodes is None:
                continue
            share = nodes.visits[node] / max(1, nodes.visits[path[-1]])
            for place, text in enumerate((f"{nodes.visits[node]:,}", f"{share:.0%}", number(nodes.values[node])), 1):
                item.setText(place, text)
            item.setFont(0, theme.font(12, bold=line[: len(moves) + 1] == (*moves, action)))
            policy = QTreeWidgetItem.ChildIndicatorPolicy
            item.setChildIndicatorPolicy(policy.ShowIndicator if nodes.children[node] else policy.DontShowIndicator)
            if item.isExpanded():
                self._fill(item)


def _moves_of(item: QTreeWidgetItem | None) -> Moves:
    return tuple(((item and item.data(0, _MOVES)) or "").splitlines())


def _align(item: QTreeWidgetItem) -> None:
    for place in (1, 2, 3):
        item.setTextAlignment(place, RIGHT)
