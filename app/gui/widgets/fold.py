"""A title that shows and hides what is under it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from .basics import column, literal


class Fold(QWidget):
    """It starts closed."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.header = QToolButton()
        self.header.setText(literal(title))
        self.header.setProperty("role", "flat")
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header.clicked.connect(lambda: self.set_open(content.isHidden()))
        self.setLayout(column(self.header, content, spacing=2))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.header.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        self._content.setVisible(is_open)
