"""What the widgets that paint themselves share."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QWidget

LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine


def draw_text(
    painter: QPainter, box: QRect | QRectF, text: str, color: QColor | str, font: QFont | None = None, align: int = LEFT
) -> None:
    """One line, which ends in an ellipsis if it is wider than `box`. The painter keeps the colour and the font."""
    painter.setFont(font or painter.font())
    painter.setPen(color)
    painter.drawText(box, align, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width())))


def board_in(widget: QWidget, columns: int, rows: int, largest_cell_px: float) -> QRectF:
    """The largest grid that fits in the middle of `widget`. Its cells are whole device pixels, so it is not blurred."""
    ratio = widget.devicePixelRatioF()
    width, height = widget.width() * ratio, widget.height() * ratio
    fit = min(width / columns, height / rows, largest_cell_px)
    cell = int(fit) or fit
    left, top = (width - cell * columns) // 2, (height - cell * rows) // 2
    return QRectF(left / ratio, top / ratio, cell * columns / ratio, cell * rows / ratio)
