"""Figures, drawn without pyplot, so that any thread can make them and no window opens."""

import contextlib
import io
import math
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from . import outputs
from .documents import printable
from .statistics import mean_interval
from .summary import Cell, Summary

COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")  # Okabe and Ito's
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
PANELS_IN_A_ROW = 4
PANELS_ON_A_PAGE = 24
LONGEST_LABEL = 40

_STYLE = {
    "text.parse_math": False,  # names are text, dollar signs and all
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
}
_styling = threading.Lock()  # matplotlib's settings are global


@contextlib.contextmanager
def drawing(path: Path, width: float, height: float) -> Iterator[Figure]:
    """Yield a figure of this many inches, and then save it as `path`."""
    with _styling, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), layout="constrained")
        yield figure
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=150)
    outputs.write_bytes(path, picture.getvalue())


def shortened(label: str) -> str:
    """The end is kept, since that is where the controllers of a sweep differ."""
    return printable(label if len(label) <= LONGEST_LABEL else f"…{label[1 - LONGEST_LABEL :]}")


def draw_summary(summary: Summary, folder: Path) -> list[tuple[str, str]]:
    """Draw the win rates and the scores, a panel for each game. Return the captions and file names."""
    games = list(summary.cells.items())
    overall = [("All games", summary.totals)] if len(games) > 1 else []
    drawn = []
    for stem, caption, panels, draw in (
        ("win-rates", "Wins (%), with 95% Wilson intervals", overall + games, _draw_win_rates),
        ("scores", "Mean score, with one standard error", games, _draw_scores),
    ):
        for page, start in enumerate(range(0, len(panels), PANELS_ON_A_PAGE), 1):
            name = f"{stem}.png" if page == 1 else f"{stem}-{page}.png"
            _draw_page(folder / name, caption, summary.controllers, panels[start : start + PANELS_ON_A_PAGE], draw)
            drawn.append((caption, name))
    return drawn


def draw_curves(axes: Axes, steps: np.ndarray, scores: np.ndarray, label: str, style: int) -> None:
    """The mean of [runs, evaluations] with its 95% interval."""
    mean, low, high = np.array([mean_interval(column) for column in scores.T]).T
    color = COLORS[style % len(COLORS)]
    axes.plot(steps / 1000, mean, color=color, linestyle=DASHES[style % len(DASHES)], label=label)
    # The scores set the limits, and not the band, which is huge for two or three runs.
    outline = np.column_stack((np.r_[steps, steps[::-1]] / 1000, np.r_[low, high[::-1]]))
    axes.add_artist(Polygon(outline, color=color, alpha=0.15, linewidth=0))
    axes.update_datalim([(0, scores.min()), (0, scores.max())])
    axes.set_xlabel("Training steps (thousands)")
    axes.set_ylabel("Mean score")
    axes.margins(x=0)


def _draw_page(
    path: Path,
    caption: str,
    controllers: Sequence[str],
    panels: Sequence[tuple[str, list[Cell]]],
    draw: Callable[[Axes, list[Cell]], None],
) -> None:
    columns, rows = min(PANELS_IN_A_ROW, len(panels)), math.ceil(len(panels) / PANELS_IN_A_ROW)
    labels = [shortened(label) for label in controllers]
    width = max(3.6, 2.3 * columns) + 0.08 * max(map(len, labels))
    with drawing(path, width, 0.4 + rows * (0.75 + 0.2 * len(labels))) as figure:
        for index, (game, cells) in enumerate(panels):
            axes = figure.add_subplot(rows, columns, index + 1)
            axes.set_title(shortened(game), fontsize=10 if len(game) < 24 else 7)
            axes.set_yticks(range(len(labels)), labels if index % columns == 0 else [""] * len(labels))
            axes.set_ylim(len(labels) - 0.4, -0.6)
            axes.locator_params(axis="x", nbins=4)
            draw(axes, cells)
        figure.supxlabel(caption, fontsize=10)


def _draw_win_rates(axes: Axes, cells: list[Cell]) -> None:
    _draw_points(axes, *(100 * np.array([cell.win_rate for cell in cells]).T))
    axes.set_xlim(-4, 104)
    axes.set_xticks(range(0, 101, 25))


def _draw_scores(axes: Axes, cells: list[Cell]) -> None:
    mean, error = np.array([(cell.score, cell.score_error) for cell in cells]).T
    _draw_points(axes, mean, mean - error, mean + error)


def _draw_points(axes: Axes, values: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    rows = range(len(values))
    colors = [COLORS[row % len(COLORS)] for row in rows]
    axes.hlines(rows, low, high, colors)
    axes.scatter(values, rows, 22, colors, zorder=3)
