"""A run's streaming plots, with other runs laid over them. The win rate comes first, and the minor ones last."""

import time
from collections.abc import Sequence

from ....controllers import HUMAN
from ....learners.registry import TrainerClass
from ....learners.reports import SCORE, Chart, RunProgress
from ...training.runs import StoredRun
from ...training.win_rates import TEST, TRAINING, VARIED, demonstrated_at, win_rates
from .. import theme
from ..widgets.basics import boxed, column, scrolling
from ..widgets.panel import Page, Panel
from ..widgets.plot import StreamPlot
from .choosers import chooser

WINS = Chart("Win rate", "games won (%)")
THIS_RUN, UNTAUGHT, MARKS = "this run", "without my play", "demonstrated play entered"
ROUND_S = 0.6  # in which every plot is renewed once, each in a frame of its own
_UNITS = {"steps": ("training steps (thousands)", 1e-3), "seconds": ("seconds of training", 1.0)}
_SERIES_COLORS = 10
_WIN_COLORS = {TRAINING: 0, TEST: 1, VARIED: 2}
_OVERLAY_COLORS = (7, 9, 8, 6, 5, 4, 11, 10)
_MINOR_PX = 215

Curves = dict[str, tuple[list[float], list[float]]]


class Charts(Panel):
    def __init__(self) -> None:
        self._main = {chart: StreamPlot("", chart.axis) for chart in (WINS, SCORE)}
        self._chart_pages = {chart: Page(plot) for chart, plot in self._main.items()}
        super().__init__(WINS.title, self._chart_pages[WINS])
        self.plots = dict(self._main)
        self._learner: TrainerClass | None = None
        self._progress = RunProgress()
        self._untaught: RunProgress | None = None
        self._overlays: Sequence[StoredRun] = ()
        self._along = "steps"
        self._shown: dict[Chart, tuple[RunProgress, RunProgress | None]] = {}
        self._turn, self._turn_at = 0, 0.0
        self._column = column()
        self._minor = boxed(self._column)
        self.add_page("Score", self._chart_pages[SCORE])
        self.add_page("More plots", scrolling(self._minor))
        self.axis = chooser("Horizontal axis", "What the plots are drawn against.", [f"by {unit}" for unit in _UNITS])
        self.axis.activated.connect(lambda index: self._set_axis(list(_UNITS)[index]))
        self.add_control(self.axis)

    def show_learner(self, learner: TrainerClass) -> None:
        """Start again, with this learner's plots."""
        if learner is not self._learner:
            self._learner = learner
            self._build([chart for chart in learner.charts if chart is not SCORE])
        self._progress, self._untaught = RunProgress(), None
        self._draw_all()

    def show_chart(self, chart: Chart) -> None:
        self.show_page(self._chart_pages[chart])

    def show_progress(self, progress: RunProgress, untaught: RunProgress | None) -> None:
        """Call this in every frame. `untaught` is the same run without demonstrations."""
        is_removed = untaught is None and self._untaught is not None
        self._progress, self._untaught = progress, untaught
        if is_removed:
            self._draw_all()
        elif time.perf_counter() - self._turn_at >= ROUND_S / len(self.plots):
            self._turn, self._turn_at = (self._turn + 1) % len(self.plots), time.perf_counter()
            chart = list(self.plots)[self._turn]
            if self._shown[chart][0] is not progress or self._shown[chart][1] is not untaught:
                self._draw(chart)

    def set_overlays(self, runs: Sequence[StoredRun]) -> None:
        self._overlays = runs
        self._draw_all()

    def _set_axis(self, along: str) -> None:
        self._along = along
        self._draw_all()

    def _build(self, charts: list[Chart]) -> None:
        for panel in self._minor.findChildren(Panel):
            self._column.removeWidget(panel)
            panel.hide()
            panel.deleteLater()
        minor = {chart: StreamPlot("", chart.axis) for chart in charts}
        self.plots = self._main | minor
        self._chart_pages = {chart: self._chart_pages[chart] for chart in self._main}
        for chart, plot in minor.items():
            self._chart_pages[chart] = Page(plot)
            panel = Panel(chart.title, self._chart_pages[chart])
            panel.setMinimumHeight(_MINOR_PX)
            self._column.addWidget(panel)

    def _draw_all(self) -> None:
        for chart, plot in self.plots.items():
            plot.clear()
            plot.set_labels(_UNITS[self._along][0], chart.axis)
            self._draw(chart)
            self._draw_overlays(chart)
            self._explain(chart)

    def _draw(self, chart: Chart) -> None:
        self._shown[chart] = self._progress, self._untaught
        plot, is_main = self.plots[chart], chart in self._main
        for index, (name, (xs, ys)) in enumerate(self._curves(self._progress, chart).items()):
            color, bold = _WIN_COLORS.get(name, index), is_main and name != VARIED
            plot.set_series(name or THIS_RUN, self._scaled(xs), ys, color, color >= _SERIES_COLORS, bold)
        if self._untaught is not None:
            for name, (xs, ys) in self._compared(self._untaught, chart).items():
                label = f"{name}, {UNTAUGHT}" if name else UNTAUGHT
                plot.set_series(label, self._scaled(xs), ys, _WIN_COLORS.get(name, 0), dashed=True)
        if is_main:
            marks = demonstrated_at(self._progress, self._along)
            plot.set_marks(MARKS, self._scaled(marks), theme.controller_series(HUMAN))
            plot.set_extent(self._scaled([0, getattr(self._progress, self._along)]), [0, 100] * (chart is WINS))
        self._explain(chart)

    def _draw_overlays(self, chart: Chart) -> None:
        plot, names, drawn = self.plots[chart], [run.folder.name for run in self._overlays], 0
        for run in self._overlays:
            if run.learner is self._learner or chart in self._main:
                title = f"{run.folder.parent.name}/" * (names.count(run.folder.name) > 1) + run.folder.name
                for name, (xs, ys) in self._compared(run.progress, chart).items():
                    color, drawn = _OVERLAY_COLORS[drawn % len(_OVERLAY_COLORS)], drawn + 1
                    plot.set_series(f"{title}, {name}" if name else title, self._scaled(xs), ys, color, dashed=True)

    def _curves(self, progress: RunProgress, chart: Chart) -> Curves:
        return win_rates(progress, self._along) if chart is WINS else progress.curves(chart, self._along)

    def _compared(self, progress: RunProgress, chart: Chart) -> Curves:
        """Only another run's chief curves: more could not be told apart."""
        return {name: curve for name, curve in self._curves(progress, chart).items() if name in ("", TRAINING, TEST)}

    def _explain(self, chart: Chart) -> None:
        reason = "How often it wins is drawn here as it trains." if chart is WINS else "Drawn as training goes on."
        self._chart_pages[chart].set_reason("" if self.plots[chart].names() else reason)

    def _scaled(self, xs: Sequence[float]) -> list[float]:
        return [x * _UNITS[self._along][1] for x in xs]
