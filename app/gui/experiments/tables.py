"""The live tables of an experiment."""

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QSplitter, QTableView, QWidget

from ...experiments import ExperimentResults
from ...experiments.documents import TextTable
from ...experiments.report import ExperimentReport
from ..widgets.basics import Button, Label, column, scrolling
from ..widgets.export import Tables
from ..widgets.panel import Page, Panel
from .charts import ChartView
from .models import EpisodeModel, GridModel, SortableModel, TextModel

NOTHING_YET = (
    "Tick games and controllers, then press Run. The results appear here as the games end.\n\n"
    "To rank a class, press Folder… and choose the folder with their agents."
)
NO_EPISODE = "Each game is listed here as it ends, with its replay."
GRID_NOTE = "Wins with a 95% interval, over the mean score with one standard error. Click a cell to list its episodes."
ONE_PLAYER_ONLY = ("Formula 1", "Overall", "By game")
ROWS_MEASURED = 50  # to find a column's width
WIDEST_COLUMN, NARROWEST_ERROR = 320, 110
NEEDS = {  # the tables beside the grid, with why each may be missing
    "Leaderboard": "",
    "Cross table": "",
    "Levels": "This needs a game with more than one level.",
    "Formula 1": "Formula-1 points are for two to ten controllers. A folder of agents has the leaderboard.",
    "Overall": "This needs two games and two controllers. A folder's agents are compared only with those outside it.",
    "By game": "This needs two controllers. A folder's agents are compared only with those outside it.",
}


class NotedTable(QWidget):
    """A table, with a line under it that says how to read it."""

    def __init__(self, model: TextModel, note: str = "") -> None:
        super().__init__()
        self.model = model
        self.note = Label(note, "caption", wrap=True)
        self.view = QTableView(showGrid=False, wordWrap=False)
        self.view.setModel(model)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.view.setTabKeyNavigation(False)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.view.horizontalHeader()
        header.setResizeContentsPrecision(ROWS_MEASURED)
        header.setTextElideMode(Qt.TextElideMode.ElideLeft)
        header.setHighlightSections(False)
        self.view.viewport().installEventFilter(self)
        self.setLayout(column(self.view, self.note, spacing=4))

    def fit(self) -> None:
        """Give each column what it needs, and an equal share of the width that is left."""
        header = self.view.horizontalHeader()
        needed = [self._width_for(column) for column in range(self.model.columnCount())]
        if needed and (room := self.view.viewport().width() - sum(needed[:-1])) >= NARROWEST_ERROR:
            needed[-1] = min(needed[-1], room)  # its tooltip has the rest
        spare = max(0, self.view.viewport().width() - sum(needed)) // max(1, len(needed))
        for index, width in enumerate(needed):
            header.resizeSection(index, width + spare)

    def _width_for(self, column: int) -> int:
        """Only the last column, which may hold errors, can be very wide."""
        width = max(self.view.horizontalHeader().sectionSizeHint(column), self.view.sizeHintForColumn(column) + 8)
        return width if column == self.model.columnCount() - 1 else min(WIDEST_COLUMN, width)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.fit()
        return False

    def tables(self) -> Tables:
        return {"table": self.model.rows}


class SortableTable(NotedTable):
    def __init__(self) -> None:
        self._sortable = SortableModel()
        super().__init__(self._sortable)
        self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.view.setSortingEnabled(True)
        self.view.horizontalHeader().setSortIndicatorShown(False)  # it would cover the text; the model has its own
        self.view.horizontalHeader().sortIndicatorChanged.connect(self.fit)

    def show_table(self, table: TextTable) -> None:
        self._sortable.show_table(table)
        self.note.setText(table.note)
        self.fit()


class ResultsView(QSplitter):
    """`chosen(results, number)` is emitted for the episode that is clicked."""

    chosen = Signal(object, int)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        self._results: ExperimentResults | None = None
        self._filter: tuple[str | None, int | None] = None, None
        self._grid_model, self._episode_model = GridModel(), EpisodeModel()
        self.grid = NotedTable(self._grid_model, GRID_NOTE)
        self.grid.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.grid.view.setShowGrid(True)
        self.grid.view.selectionModel().currentChanged.connect(self._filter_by)
        self.episodes = NotedTable(self._episode_model, "Click an episode to open its replay in the Play tab.")
        self.episodes.view.clicked.connect(self._choose)
        self.episodes.view.activated.connect(self._choose)
        self.others = {title: SortableTable() for title in NEEDS}
        self.leaderboard = self.others["Leaderboard"]
        self.cross_table = self.others["Cross table"]
        for table in (self.leaderboard, self.cross_table):
            table.view.clicked.connect(self._filter_by_standing)
        self.charts = {"Wins": ChartView(), "Scores": ChartView()}

        self._pages: dict[QWidget, Page] = {t: Page(t, NOTHING_YET) for t in (self.grid, *self.others.values())}
        self._pages |= {chart: Page(scrolling(chart), NOTHING_YET) for chart in self.charts.values()}
        self._summaries = Panel("Results", self._pages[self.grid])
        first = {"Leaderboard": self.leaderboard, "Cross table": self.cross_table}
        for title, content in (first | self.charts | self.others).items():
            self._summaries.add_page(title, self._pages[content])
        self._offer_pages(players=1)
        self._episode_page = Page(self.episodes)
        self._listing = Panel("Episodes", self._episode_page)
        self._show_all = Button("Show all", self._clear_filter, role="small")
        self._show_all.hide()
        self._listing.add_control(self._show_all)
        self.addWidget(self._summaries)
        self.addWidget(self._listing)
        self.setSizes([6200, 3800])
        self._listing.hide()

    def show_report(self, results: ExperimentResults, report: ExperimentReport) -> None:
        if results is not self._results:
            self._results = results
            self.grid.view.selectionModel().clear()
            self._filter = None, None
            self._offer_pages(results.experiment.players)
            if results.experiment.is_class or report.matches:
                self._summaries.show_page(self._pages[self.leaderboard])
        self._grid_model.show_summary(report.summary)
        self._pages[self.grid].set_reason("")
        self._episode_page.set_reason("" if any(cell.episodes for cell in report.summary.totals) else NO_EPISODE)
        self._listing.show()
        lines = 3 if any(cell.crashes or cell.overruns for cell in report.summary.totals) else 2
        self.grid.view.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().lineSpacing() + 12)
        self.grid.fit()
        for view, chart in zip(self.charts.values(), report.charts, strict=True):
            self._pages[view].set_reason("")
            view.show_chart(chart)
        tables = report.leaderboard, report.cross_table, report.by_level, report.ranking, *report.comparison_tables
        for (title, view), table in zip(self.others.items(), tables, strict=True):
            if table is None:
                self._pages[view].set_reason(NEEDS[title])
            else:
                self._pages[view].set_reason("" if table.rows else f"{table.title}: none. {table.note}")
                view.show_table(table)
        self._list_episodes()

    def _offer_pages(self, players: int) -> None:
        self._summaries.offer_page(self._pages[self.cross_table], players > 1)
        for title in ONE_PLAYER_ONLY:
            self._summaries.offer_page(self._pages[self.others[title]], players == 1)

    def _filter_by(self, cell: QModelIndex) -> None:
        game = self._grid_model.games[cell.row()] if cell.isValid() else None
        self._filter = game, cell.column() - 1 if cell.column() > 0 else None
        self.episodes.view.clearSelection()
        self._list_episodes()

    def _filter_by_standing(self, cell: QModelIndex) -> None:
        if self._results is not None:
            labels = [entrant.label for entrant in self._results.experiment.entrants]
            self._clear_filter()
            self._filter = None, labels.index(cell.siblingAtColumn(1).data())
            self._list_episodes()

    def _clear_filter(self) -> None:
        self.grid.view.selectionModel().clear()
        self._filter_by(QModelIndex())

    def _list_episodes(self) -> None:
        if self._results is not None:
            game, controller = self._filter
            self._episode_model.show_episodes(self._results, game, controller)
            self.episodes.fit()
            label = None if controller is None else self._results.experiment.entrants[controller].label
            self._listing.set_title(" · ".join(filter(None, ("Episodes", game and game[-40:], label and label[-40:]))))
            self._show_all.setVisible(self._filter != (None, None))

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self._results, int(self._episode_model.numbers[index.row()]))
