import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rollscope.app.gui import theme
from rollscope.app.gui.widgets.basics import Label, number, tooltip
from rollscope.app.gui.widgets.game_view import GameView
from rollscope.app.gui.widgets.heat_map import HeatMap
from rollscope.app.gui.widgets.overlays import Layer
from rollscope.app.gui.widgets.plot import StreamPlot, peaks
from rollscope.app.gui.widgets.search_panel import SearchPanel
from rollscope.app.gui.widgets.settings_form import SettingsForm
from rollscope.app.gui.widgets.weights_panel import WeightsPanel, centred, normalised
from rollscope.controllers.registry import BUILT_IN
from rollscope.engine import Action, Decision, load_game
from rollscope.engine.decision import ActionValues, RolloutMap, Table, Trails, Tree
from rollscope.engine.drawing import Renderer
from rollscope.engine.settings import setting


@pytest.fixture
def shown(qtbot):
    def show(widget, width=520, height=320):
        qtbot.addWidget(widget)
        widget.resize(width, height)
        widget.show()
        return widget

    return show


def pixels(widget, kind=QImage.Format.Format_Grayscale8, channels=1):
    image = widget.grab().toImage().convertToFormat(kind)
    lines = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    return lines[:, : image.width() * channels].reshape(image.height(), -1, channels).astype(int)


@given(st.lists(st.floats(-1e6, 1e6) | st.just(float("nan")), min_size=1, max_size=200), st.integers(1, 20))
def test_downsampling_keeps_the_ends_the_extremes_and_the_order(values, buckets):
    ys = np.array(values)
    xs, kept = peaks(np.arange(len(ys)), ys, buckets)
    assert len(xs) <= 4 * buckets + 2
    assert (xs[0], xs[-1]) == (0, len(ys) - 1)
    assert (np.diff(xs) > 0).all()
    assert np.array_equal(kept, ys[xs], equal_nan=True)
    assert np.isnan(kept).any() == np.isnan(ys).any()
    if not np.isnan(ys).all():
        assert (np.nanmin(kept), np.nanmax(kept)) == (np.nanmin(ys), np.nanmax(ys))


def test_a_plot_is_bounded_exports_raw_points_and_never_scales_its_ticks(shown):
    plot = shown(StreamPlot("step", "<b>loss", limit=5000))
    plot.append("a", 0, 0.001)
    plot.redraw()
    plot.set_labels("step", "<i>loss")
    axis = plot.item.getAxis("left")
    assert (axis.autoSIPrefixScale, axis.label.toPlainText().strip()) == (1.0, "<i>loss")
    for x in range(1, 20_000):
        plot.append("a", x, 9.0 if x == 19_000 else 1.0)
    plot.redraw()
    header, rows = plot.rows()
    assert header == ("series", "step", "<i>loss")
    assert 5000 <= len(rows) <= 5500
    assert rows[-1] == ("a", 19_999, 1.0)
    drawn = plot.item.listDataItems()[0].getData()[1]
    assert (len(drawn) < 1000, drawn.max()) == (True, 9.0)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *((0.0, "0"), (-0.0, "0"), (0.12345, "0.123"), (-0.5, "-0.5"), (0.0002, "2e-4"), (0.9999, "1"), (10.0, "10")),
        *((99.96, "100"), (999.4, "999"), (999.6, "1k"), (-1234.0, "-1.23k"), (2.5e6, "2.5M"), (float("nan"), "–")),
    ],
)
def test_short_numbers(value, text):
    assert number(value) == text


def test_markup_stays_text(qapp):
    text = "<img src=x> a & b"
    document = QTextDocument()
    document.setHtml(tooltip(text))
    assert document.toPlainText() == text
    assert Label(text).textFormat() == Qt.TextFormat.PlainText


def test_scales_and_shades_of_weights(qapp):
    values = np.array([[1.0, -3.0], [0.0, 0.0], [10.0, 12.0]])
    assert np.allclose(normalised(values), [[0.25, -0.75], [0, 0], [10 / 22, 12 / 22]])
    assert np.allclose(centred(values), [[2, -2], [0, 0], [-1, 1]])
    heat_map = HeatMap("feature")
    heat_map.show_table(Table(("a", "b", "c"), ("UP", "DOWN"), values))
    assert np.allclose(heat_map.shades(), [[1, -1], [0, 0], [-0.5, 0.5]])
    heat_map.show_table(Table(("a", "b", "c"), ("θ",), values[:, 1:]))
    assert np.allclose(heat_map.shades(), [[-0.25], [0], [1]])


def test_the_view_shows_the_renderers_own_pixels_and_maps_clicks(shown, qtbot):
    state = load_game("zelda").start(0)
    game = state.game
    view = shown(GameView(), game.width * 20 + 10, game.height * 20 + 6)
    view.show_state(state)
    assert np.array_equal(pixels(view, QImage.Format.Format_RGB888, 3)[3:-3, 5:-5], Renderer(game, 20).draw(state))
    with qtbot.waitSignal(view.clicked) as click:
        QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.point_of(3.5 * game.block, 2.5 * game.block))
    assert [place // game.block for place in click.args] == [3, 2]


@pytest.mark.parametrize("layer", Layer)
def test_each_layer_shows_in_greyscale_and_only_when_it_is_on(shown, layer):
    state = load_game("zelda").start(0)
    counts, block = np.zeros((state.game.height, state.game.width), int), state.game.block
    counts[4, 4:7] = 50
    decision = Decision(
        Action.UP,
        values=ActionValues((Action.UP, Action.LEFT), np.array([1.0, 0.0]), unsafe=(Action.LEFT,)),
        trails=Trails(counts, counts),
        path=np.array([[2, 2], [6, 2]]) * block,
        target=(6 * block, 2 * block),
        saliency=np.eye(4),
        rollout_map=RolloutMap(np.array([0, 3]), np.array([[4, 4]]), np.array([[0.2, 0.8]]), np.zeros((0, 0, 2), int)),
    )
    view = shown(GameView())
    view.show_state(state)
    bare = pixels(view)
    view.show_state(state, decision)
    assert np.array_equal(pixels(view), bare)
    view.set_layers(frozenset({layer}))
    assert (np.abs(pixels(view) - bare) > 60).sum() > 60


def test_the_outline_expands_and_stays_expanded_for_the_next_tree(shown):
    def decision(visits):
        tree = Tree(np.array([-1, 0, 0, 1]), np.array([5, 2, 0, 3]), np.array(visits), np.array([0.5, 0.25, 1.0, 2.0]))
        return Decision(Action.LEFT, tree=tree, line=(Action.LEFT, Action.RIGHT))

    panel = shown(SearchPanel())
    panel.show_page(panel.tree_page)
    panel.show_decision(decision([10, 6, 4, 3]), "mcts")
    left = panel.outline.topLevelItem(2)
    left.setExpanded(True)
    panel.show_decision(decision([20, 16, 4, 12]), "mcts")
    assert [left.child(3).text(place) for place in range(4)] == ["Right", "12", "75%", "2"]
    assert [left.child(index).isHidden() for index in range(6)].count(False) == 1
    assert panel.outline.tables()["tree"]()[1][3] == (3, 1, "LEFT RIGHT", 12, 2.0)


def test_the_weights_panel_turns_to_what_a_controller_has(shown):
    panel, table = shown(WeightsPanel()), Table(("wall",), ("worth",), np.ones((1, 1)))
    for extra, page in (
        ({"knowledge": table}, panel.knowledge_page),
        ({"view": np.zeros((8, 8, 3), np.uint8)}, panel.view_page),
        ({"weights": table}, panel.weights_page),
    ):
        panel.show_decision(Decision(Action.NIL, **extra), "planner")
        assert (panel.page(), page.reason) == (page, "")
        QApplication.processEvents()
        assert panel._bar.width() >= panel._bar.sizeHint().width()
        panel.grab()
    panel.show_decision(Decision(Action.NIL), "random")
    assert "Random has no weights" in panel.page().reason


def test_the_weights_panel_returns_to_the_page_that_the_user_chose(shown):
    panel, table = shown(WeightsPanel()), Table(("wall",), ("worth",), np.ones((1, 1)))
    both = Decision(Action.NIL, weights=table, knowledge=table)
    for chosen, other in ((panel.weights_page, "knowledge"), (panel.knowledge_page, "weights")):
        panel.show_page(chosen)
        panel.show_decision(Decision(Action.NIL, **{other: table}), "planner")
        assert panel.page() is not chosen
        panel.show_decision(both, "mcts-es")
        assert panel.page() is chosen


@dataclasses.dataclass(frozen=True)
class Knobs:
    rate: float = setting(1 / 3, "How fast.", 0, 1)
    size: int | None = setting(4, "How large.", live=False)
    mode: str = setting("a", "Which.", choices=("a", "b"))


def test_a_form_locks_what_is_not_live_and_changes_only_what_is_edited(shown):
    form, edits = shown(SettingsForm(Knobs())), []
    form.edited.connect(lambda *edit: edits.append(edit))
    QTest.keyClick(form.editors["rate"], Qt.Key.Key_Return)
    form.editors["size"].selectAll()
    for key in (Qt.Key.Key_Delete, Qt.Key.Key_Return):
        QTest.keyClick(form.editors["size"], key)
    QTest.keyClick(form.editors["mode"], Qt.Key.Key_Down)
    assert (edits, form.settings) == ([("size", None), ("mode", "b")], Knobs(1 / 3, None, "b"))
    form.set_running(True)
    assert [editor.isEnabled() for editor in form.editors.values()] == [True, False, True]


@pytest.mark.parametrize("colors", theme.THEMES.values(), ids=theme.THEMES)
def test_text_and_series_stand_out_from_their_ground(colors):
    def luminance(color):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(color).getRgbF()[:3]]
        return np.dot(linear, (0.2126, 0.7152, 0.0722)) + 0.05

    def contrast(*pair):
        return max(map(luminance, pair)) / min(map(luminance, pair))

    for ground in (colors.card, colors.window, colors.field):
        assert min(contrast(colors.text, ground), contrast(colors.muted, ground)) >= 4.5
    assert min(contrast(color, colors.card) for color in colors.series) >= 2.9


def test_a_move_that_was_recorded_bare_is_not_blamed_on_its_controller(qtbot):
    search, learned = SearchPanel(), WeightsPanel()
    for panel in (search, learned):
        qtbot.addWidget(panel)
        panel.show_decision(Decision(Action.UP), "mcts-q")
    for page in (search.view.values, search.tree_page, learned.weights_page, learned.knowledge_page):
        assert page.reason.startswith("Only the move was recorded")


def test_an_own_agent_never_has_a_built_in_controllers_colour(qtbot):
    taken = {theme.controller_color(name).name() for name in BUILT_IN if name != "scripted"}
    assert len(taken) == len(BUILT_IN) - 1
    assert not taken & {theme.controller_color(f"agent{n}.py").name() for n in range(30)}
