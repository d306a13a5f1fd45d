"""The list of a draft's errors and warnings."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ...editing.checking import Finding
from ...problems import counted
from .. import icons, theme
from ..widgets.basics import Label, column


class ProblemList(QWidget):
    chosen = Signal(object)  # a Finding

    def __init__(self) -> None:
        super().__init__()
        self.findings: Sequence[Finding] = ()
        self.title = Label("", "title")
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setAccessibleName("Problems")
        theme.follow(self, lambda: self.list.setFixedHeight(theme.zoomed(84)))
        self.list.setIconSize(QSize(14, 14))
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.title, self.list, spacing=2))
        for signal in (self.list.itemClicked, self.list.itemActivated):
            signal.connect(lambda item: self.chosen.emit(self.findings[self.list.row(item)]))
        theme.changed.connect(self._fill)

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self.findings = findings
        self._fill()

    def _fill(self) -> None:
        colors, errors = theme.current(), sum(finding.is_error for finding in self.findings)
        counts = ((errors, "error"), (len(self.findings) - errors, "warning"))
        self.title.setText(", ".join(counted(n, noun) for n, noun in counts if n) or "No problems")
        self.list.clear()
        self.list.setVisible(bool(self.findings))
        for finding in self.findings:
            icon = icons.icon("error", colors.danger) if finding.is_error else icons.icon("warning", colors.warning)
            place = "Level, row" if finding.in_level else "Line"
            self.list.addItem(QListWidgetItem(icon, f"{place} {finding.line}: {finding.message}"))
