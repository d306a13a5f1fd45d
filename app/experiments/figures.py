"""Figures, drawn without pyplot, so that any thread can make them and no window opens."""

import contextlib
import io
import math
import threading
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter

from . import outputs
from .charts import ResultsChart
from .documents import printable
from .fonts import families_for
from .statistics import Interval, mean_interval

COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")  # Okabe and Ito's
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
PANELS_IN_A_ROW = 4
PANELS_ON_A_PAGE = 24
POINTS_DOWN_A_PAGE = 120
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
    "svg.fonttype": "none",  # text stays text, for the viewer's fonts to draw
    "svg.hashsalt": "rollscope",
    "pdf.fonttype": 42,  # journals refuse the default, type 3
}
_styling = threading.Lock()  # matplotlib's settings are global


@contextlib.contextmanager
def drawing(path: Path, width: float, height: float) -> Iterator[Figure]:
    """Yield a figure of this many inches, and then save it as the PNG file `path`, with an SVG and a PDF beside it."""
    with _styling, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), layout="constrained")
        yield figure
        texts = figure.findobj(Text)
        families, lacking = families_for("".join(text.get_text() for text in texts))
        for text in texts:
            text.set_fontfamily([*families, "sans-serif"])
        if len(families) > 1:
            matplotlib.rcParams["pdf.fonttype"] = 3  # outlines, since not every kind of font can be embedded
        files = {".svg": _saved(figure, "svg")}
        if lacking:
            _spell_out(figure, lacking)
        else:
            figure.set_layout_engine("none")  # it has been laid out, which is the slow part
        files |= {".png": _saved(figure, "png"), ".pdf": _saved(figure, "pdf")}
    for suffix, content in files.items():
        outputs.write_bytes(path.with_suffix(suffix), content)


def shortened(label: str) -> str:
    """The end is kept, since that is where the controllers of a sweep differ."""
    return printable(label if len(label) <= LONGEST_LABEL else f"…{label[1 - LONGEST_LABEL :]}")


def draw_summary(charts: Sequence[ResultsChart], folder: Path) -> list[tuple[str, str]]:
    """Return the captions and the names of the PNG files."""
    drawn = []
    for chart in charts:
        size = min(PANELS_ON_A_PAGE, PANELS_IN_A_ROW * (POINTS_DOWN_A_PAGE // len(chart.controllers)))
        for page, start in enumerate(range(0, len(chart.panels), size), 1):
            name = f"{chart.name}.png" if page == 1 else f"{chart.name}-{page}.png"
            _draw_page(folder / name, chart, chart.panels[start : start + size])
            drawn.append((chart.caption, name))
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


def _saved(figure: Figure, kind: str) -> bytes:
    """Without a date, so that the same results give the same file."""
    content, undated = io.BytesIO(), {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    figure.savefig(content, format=kind, dpi=150, metadata=undated.get(kind))
    return content.getvalue()


def _spell_out(figure: Figure, lacking: set[str]) -> None:
    """Write the code of each character that no font has, since boxes would make different names look alike."""
    codes = {ord(character): f"[{ord(character):X}]" for character in lacking}
    for axes in figure.axes:
        if isinstance(axes.yaxis.get_major_formatter(), FuncFormatter):  # they were given as names
            axes.set_yticklabels([label.get_text().translate(codes) for label in axes.get_yticklabels()])
    for text in figure.findobj(Text):
        text.set_text(text.get_text().translate(codes))
    figure.suptitle(
        "No installed font has the characters in brackets.\nInstall one, such as Noto, or use the SVG.", size=7
    )


def _draw_page(path: Path, chart: ResultsChart, panels: Sequence[tuple[str, Sequence[Interval]]]) -> None:
    columns, rows = min(PANELS_IN_A_ROW, len(panels)), math.ceil(len(panels) / PANELS_IN_A_ROW)
    labels = [shortened(label) for label in chart.controllers]
    width = max(3.6, 2.3 * columns) + 0.08 * max(map(_width_in_letters, labels))
    with drawing(path, width, 0.4 + rows * (0.75 + 0.2 * len(labels))) as figure:
        for index, (game, points) in enumerate(panels):
            axes = figure.add_subplot(rows, columns, index + 1)
            axes.set_title(shortened(game), fontsize=10 if len(game) < 24 else 7)
            axes.set_yticks(range(len(labels)), labels)
            axes.tick_params(labelleft=index % columns == 0)
            axes.set_ylim(len(labels) - 0.4, -0.6)
            axes.locator_params(axis="x", nbins=4)
            _draw_points(axes, *np.array(points).T)
            if chart.is_percent:
                axes.set_xlim(-4, 104)
                axes.set_xticks(range(0, 101, 25))
        figure.supxlabel(chart.caption, fontsize=10)


def _width_in_letters(label: str) -> int:
    """A wide character may have to be spelled out."""
    return sum(5 if unicodedata.east_asian_width(character) in "WF" else 1 for character in label)


def _draw_points(axes: Axes, values: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    rows = range(len(values))
    colors = [COLORS[row % len(COLORS)] for row in rows]
    axes.hlines(rows, low, high, colors)
    axes.scatter(values, rows, 22, colors, zorder=3)
