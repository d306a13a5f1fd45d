"""A run's streaming plots, with earlier runs laid over them."""

import time
from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

from ....learners.registry import TrainerClass
from ....learners.reports import SCORE, Chart, RunProgress
from ...training.runs import StoredRun
from ..widgets.panel import Page, Panel
from ..widgets.plot import StreamPlot

THIS_RUN = "this run"
ROUND_S = 0.6  # in which every plot is renewed once, each in a frame of its own
_UNITS = {"steps": ("steps (thousands)", 1e-3), "seconds": ("seconds of training", 1.0)}
_SERIES_COLORS = 10


class Charts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots: dict[Chart, StreamPlot] = {}
        self._pages: dict[Chart, Page] = {}
        self._learner: TrainerClass | None = None
        self._progress = RunProgress()
        self._overlays: Sequence[StoredRun] = ()
        self._along = "steps"
        self._shown: dict[Chart, RunProgress] = {}
        self._turn, self._turn_at = 0, 0.0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)

    def show_learner(self, learner: TrainerClass) -> None:
        """Start again, with this learner's plots."""
        if learner is not self._learner:
            self._learner = learner
            self._build(learner.charts)
        self._progress = RunProgress()
        self._draw_all()

    def show_progress(self, progress: RunProgress) -> None:
        """Call this in every frame."""
        self._progress = progress
        if self.plots and time.perf_counter() - self._turn_at >= ROUND_S / len(self.plots):
            self._turn, self._turn_at = (self._turn + 1) % len(self.plots), time.perf_counter()
            chart = list(self.plots)[self._turn]
            if self._shown.get(chart) is not progress:
                self._draw(chart)

    def set_overlays(self, runs: Sequence[StoredRun]) -> None:
        self._overlays = runs
        self._draw_all()

    def set_axis(self, along: str) -> None:
        self._along = along
        self._draw_all()

    def _build(self, charts: tuple[Chart, ...]) -> None:
        for panel in self.findChildren(Panel):
            self._grid.removeWidget(panel)
            panel.hide()
            panel.deleteLater()
        self.plots = {chart: StreamPlot("", chart.axis) for chart in charts}
        self._pages = {chart: Page(plot) for chart, plot in self.plots.items()}
        for index, (chart, page) in enumerate(self._pages.items()):
            is_alone = index == len(charts) - 1 and index % 2 == 0
            span = 2 if is_alone else 1
            self._grid.addWidget(Panel(chart.title, page), index // 2, index % 2, span, span)
        for line in range(3):
            self._grid.setRowStretch(line, 1)
        for line in range(2):
            self._grid.setColumnStretch(line, 1)

    def _draw_all(self) -> None:
        for chart, plot in self.plots.items():
            plot.clear()
            plot.set_labels(_UNITS[self._along][0], chart.axis)
            self._draw(chart)
            for index, run in enumerate(self._overlays):
                if run.learner is self._learner or chart is SCORE:
                    self._overlay(chart, run, _SERIES_COLORS - 1 - index % (_SERIES_COLORS - 1))
            self._explain(chart)

    def _draw(self, chart: Chart) -> None:
        self._shown[chart] = self._progress
        for color, (name, (xs, ys)) in enumerate(self._progress.curves(chart, self._along).items()):
            self.plots[chart].set_series(name or THIS_RUN, self._scaled(xs), ys, color, dashed=color >= _SERIES_COLORS)
        self._explain(chart)

    def _overlay(self, chart: Chart, run: StoredRun, color: int) -> None:
        """Only where a run has one curve: more could not be told apart."""
        if curve := run.progress.curves(chart, self._along).get(""):
            name = run.folder.name
            name = f"{run.folder.parent.name}/{name}" if name in self.plots[chart].names() else name
            self.plots[chart].set_series(name, self._scaled(curve[0]), curve[1], color, dashed=True)

    def _explain(self, chart: Chart) -> None:
        self._pages[chart].set_reason("" if self.plots[chart].names() else "Drawn as training goes on.")

    def _scaled(self, xs: list[float]) -> list[float]:
        return [x * _UNITS[self._along][1] for x in xs]
