"""The level painter's canvas."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...editing.painting import Cell, Grid, line, rectangle
from ...editing.palette import SpritePalette
from .. import theme
from ..widgets.basics import image_of
from ..widgets.drawing import CENTRE, board_in, draw_text

_LARGEST_CELL_PX = 64
_DETAILED_CELL_PX = 10  # smaller cells have no grid lines


class Tool(StrEnum):
    PENCIL = "Pencil"
    BOX = "Box"
    FILL = "Fill"


class Canvas(QWidget):
    """The left button paints `letter`, the right one erases, and Alt or the middle one picks a cell's character."""

    painted = Signal(object)  # the Grid after a whole stroke
    picked = Signal(str)
    hovered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.grid = Grid((" ",))
        self.tool = Tool.PENCIL
        self.letter = "w"
        self.deaths: Mapping[Cell, int] = Counter()
        self._palette: SpritePalette | None = None
        self._placeholder = ""
        self._picture: QImage | None = None
        self._hover: Cell | None = None
        self._stroke: tuple[Grid, Cell, str] | None = None  # the grid before it, its anchor and its character
        self.setMouseTracking(True)
        self.setMinimumSize(200, 140)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("The level")

    def show_grid(self, grid: Grid) -> None:
        if grid != self.grid:
            self.grid, self._picture = grid, None
            self.update()

    def show_palette(self, palette: SpritePalette | None, placeholder: str) -> None:
        """With no palette, nothing can be painted, and the placeholder says why."""
        self._palette, self._placeholder, self._picture = palette, placeholder, None
        self.update()

    def show_deaths(self, deaths: Mapping[Cell, int]) -> None:
        if deaths != self.deaths:
            self.deaths = deaths
            self.update()

    def place_of(self, cell: Cell) -> QRectF:
        board = self._board()
        side = board.width() / self.grid.width
        return QRectF(board.left() + cell[0] * side, board.top() + cell[1] * side, side, side)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell, button = self._cell_at(event.position()), event.button()
        if cell not in self.grid or self._palette is None or self._stroke is not None:
            return
        if button == Qt.MouseButton.MiddleButton or event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self.picked.emit(self.grid[cell])
            return
        letter = self._palette.blank(self.grid) if button == Qt.MouseButton.RightButton else self.letter
        self._stroke = (self.grid, cell, letter)
        self._extend_stroke(cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        if cell != self._hover:
            self._extend_stroke(cell)
            self._hover_over(cell)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._stroke is not None:
            before, self._stroke = self._stroke[0], None
            if self.grid != before:
                self.painted.emit(self.grid)
                self._hover_over(self._hover)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover_over(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, board = theme.current(), self._board()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colors.stage))
            if self._palette is None:
                draw_text(painter, self.rect(), self._placeholder, colors.muted, align=CENTRE)
                return
            cell_px = max(1, round(board.width() * self.devicePixelRatioF() / self.grid.width))
            if self._picture is None or self._picture.width() != cell_px * self.grid.width:
                self._picture = image_of(self._palette.draw(self.grid, cell_px))
            painter.drawImage(board, self._picture)
            if cell_px >= _DETAILED_CELL_PX:
                self._paint_lines(painter, board)
                self._paint_letters(painter, self._palette)
            self._paint_deaths(painter)
            if self._hover is not None and self._hover in self.grid:
                painter.setPen(QPen(QColor("white"), 2))
                painter.setBrush(QColor(255, 255, 255, 40))
                painter.drawRect(self.place_of(self._hover))

    def _board(self) -> QRectF:
        return board_in(self, self.grid.width, self.grid.height, _LARGEST_CELL_PX * self.devicePixelRatioF())

    def _cell_at(self, point: QPointF) -> Cell:
        first = self.place_of((0, 0))
        return int((point.x() - first.left()) // first.width()), int((point.y() - first.top()) // first.width())

    def _extend_stroke(self, cell: Cell) -> None:
        if self._stroke is None or self._palette is None:
            return
        before, anchor, letter = self._stroke
        if letter in self._palette.avatar_letters:
            if cell in before:
                self.show_grid(self._palette.with_avatar(before, letter, cell))
        elif self.tool is Tool.PENCIL:
            self._stroke = (before, cell, letter)
            self.show_grid(self.grid.painted(line(anchor, cell), letter))
        elif self.tool is Tool.BOX:
            corner = (min(max(cell[0], 0), before.width - 1), min(max(cell[1], 0), before.height - 1))
            self.show_grid(before.painted(rectangle(anchor, corner), letter))
        elif cell == anchor:
            self.show_grid(before.painted(before.region(anchor), letter))

    def _hover_over(self, cell: Cell | None) -> None:
        self._hover = cell
        note = ""
        if cell is not None and cell in self.grid and self._palette is not None:
            note = f"Column {cell[0] + 1}, row {cell[1] + 1}: {self._palette.describe(self.grid[cell])}"
            if cell in self.deaths:
                note += f" · deaths here: {self.deaths[cell]}"
        self.hovered.emit(note)
        self.update()

    def _paint_lines(self, painter: QPainter, board: QRectF) -> None:
        painter.setPen(QColor(128, 128, 128, 50))
        for number in range(1, max(self.grid.width, self.grid.height)):
            corner = self.place_of((number, number)).topLeft()
            if number < self.grid.width:
                painter.drawLine(QPointF(corner.x(), board.top()), QPointF(corner.x(), board.bottom() - 1))
            if number < self.grid.height:
                painter.drawLine(QPointF(board.left(), corner.y()), QPointF(board.right() - 1, corner.y()))

    def _paint_letters(self, painter: QPainter, palette: SpritePalette) -> None:
        """Write the character where the picture does not show all that it makes, or where it makes nothing."""
        painter.setFont(theme.font(max(8, int(self.place_of((0, 0)).width() * 0.6)), bold=True, zooms=False))
        for cell in self.grid.find(letter for letter in set("".join(self.grid.rows)) if not palette.shows(letter)):
            place, letter = self.place_of(cell).adjusted(1, 1, -1, -1), self.grid[cell]
            painter.setPen(QPen(QColor("white" if letter in palette.letters else "#ffb020"), 1, Qt.PenStyle.DashLine))
            painter.setBrush(QColor(0, 0, 0, 110))
            painter.drawRect(place)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, letter)

    def _paint_deaths(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for cell, count in self.deaths.items():
            place = self.place_of(cell)
            radius = max(7.0, place.width() * (0.22 + 0.04 * min(count, 6)))
            place.translate(*[max(0.0, place.width() / 2 - radius)] * 2)  # into a corner, to leave the sprite visible
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(QColor(214, 40, 57, 230))
            painter.drawEllipse(place.center(), radius, radius)
            painter.setFont(theme.font(int(radius * 1.25), bold=True, zooms=False))
            painter.drawText(place.adjusted(-20, -20, 20, 20), Qt.AlignmentFlag.AlignCenter, str(count))
