"""The Help menu, and the button that offers the tour until it has been taken."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject

from ...manual import FIRST_PAGE, GLOSSARY
from ..shell import Workbench
from ..widgets.basics import Button
from .reader import ManualReader
from .tour import Tour, TourStop

_TOURED = "tour taken"


class HelpMenu(QObject):
    """Nothing here opens by itself, so scripts and tests never meet it."""

    def __init__(self, workbench: Workbench, stops: Sequence[TourStop]) -> None:
        super().__init__(workbench)
        self._workbench = workbench
        self.reader: ManualReader | None = None
        self.tour = Tour(workbench, stops)
        self.offer = Button(
            "Tour", self.start_tour, "New here? Take a minute's look at each part of the window.", "offer"
        )
        workbench.add_to_header(self.offer)
        self.offer.setVisible(not workbench.preferences.get(_TOURED, False))
        workbench.add_action("Help", "Take the tour", self.start_tour)
        workbench.add_action("Help", "Manual", lambda: self.read(FIRST_PAGE), "Shift+F1")
        workbench.add_action("Help", "Glossary", lambda: self.read(GLOSSARY))

    def start_tour(self) -> None:
        self._workbench.show_tab("Play")
        self._workbench.preferences.set(_TOURED, True)
        self.offer.hide()
        self.tour.go_to(0)

    def read(self, page: Path) -> None:
        self.reader = self.reader or ManualReader(self._workbench)
        self.reader.showNormal()
        self.reader.activateWindow()
        self.reader.open_page(page)
