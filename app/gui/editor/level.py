"""The level painter: its tools, its palette and its canvas."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QButtonGroup, QListView, QListWidget, QListWidgetItem, QSpinBox, QWidget

from ...editing.painting import MAX_SIDE, Grid
from ...editing.palette import ICON_PX, SpritePalette
from .. import theme
from ..key_layouts import key_name
from ..widgets.basics import STRETCH, Button, Label, ShortLabel, column, image_of, row, tooltip
from .canvas import Canvas, Tool
from .text import TextEditor

_LETTER = Qt.ItemDataRole.UserRole
_HINT = f"The left button paints, the right one erases, and {key_name('Alt+click')} picks."
_TIPS = {Tool.PENCIL: "Paint cell by cell", Tool.BOX: "Drag out a filled rectangle", Tool.FILL: "Fill a joined area"}


class LevelPainter(QWidget):
    """A second view of a level's text. Each stroke is one edit of that text, so the two share one undo history."""

    def __init__(self, text: TextEditor) -> None:
        super().__init__()
        self.canvas = Canvas()
        self.letters = QListWidget()
        self.columns, self.rows = self._size_box("Columns"), self._size_box("Rows")
        self.tools = {tool: Button(tool, lambda tool=tool: self._use(tool), _TIPS[tool], "chip") for tool in Tool}
        self._text = text
        self._palette: SpritePalette | None = None
        self._is_too_large = False
        self._note = ShortLabel(_HINT, "caption")
        group = QButtonGroup(self)
        for button in self.tools.values():
            group.addButton(button)
        self.tools[Tool.PENCIL].setChecked(True)
        self.letters.setAccessibleName("The palette")
        self.letters.setIconSize(QSize(ICON_PX, ICON_PX))
        theme.follow(self, lambda: self.letters.setFixedWidth(theme.zoomed(150)))
        self.letters.setSpacing(1)
        self.letters.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.letters.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        size = (Label("Size", "muted"), self.columns, Label("×", "muted"), self.rows)
        self.setLayout(
            column(row(*self.tools.values(), STRETCH, *size), row(self.letters, column(self.canvas, self._note)))
        )
        self.letters.currentItemChanged.connect(self._choose)
        self.canvas.painted.connect(lambda grid: text.replace_text(grid.text))
        self.canvas.picked.connect(self.pick)
        self.canvas.hovered.connect(lambda note: self._note.setText(note or _HINT))
        text.textChanged.connect(self._read_text)

    def show_palette(self, palette: SpritePalette | None) -> None:
        self._palette, letter, scroll = palette, self.canvas.letter, self.letters.verticalScrollBar().value()
        self.letters.blockSignals(True)
        self.letters.clear()
        for each, icon in palette.icons.items() if palette else ():
            assert palette is not None
            item = QListWidgetItem(QIcon(QPixmap.fromImage(image_of(icon))), f"{each}  {palette.label(each)}".strip())
            item.setData(_LETTER, each)
            item.setToolTip(tooltip(f"{each!r} makes {palette.describe(each)}"))
            self.letters.addItem(item)
        self.letters.blockSignals(False)
        self.pick(letter if palette and letter in palette.letters else "w")
        self.letters.verticalScrollBar().setValue(scroll)
        self._update_canvas()

    def pick(self, letter: str) -> None:
        for item in map(self.letters.item, range(self.letters.count())):
            if item.data(_LETTER) == letter:
                self.letters.setCurrentItem(item)

    def blank_level(self) -> str:
        """A level of this size with only a wall around it and each player's avatar."""
        grid, palette = self.canvas.grid, self._palette
        blank = palette.blank(grid) if palette else " "
        empty = Grid(("www", f"w{blank}w", "www")).resized(max(5, grid.width), max(5, grid.height), blank)
        places = (2, 2), (max(3, empty.width - 3), max(3, empty.height - 3))
        for place, avatar in zip(places, palette.first_avatars(grid) if palette else "A", strict=False):
            empty = empty.painted([place], avatar)
        return empty.text

    def _size_box(self, name: str) -> QSpinBox:
        box = QSpinBox(minimum=1, maximum=MAX_SIDE)
        box.setKeyboardTracking(False)
        box.setAccessibleName(name)
        box.setToolTip(name)
        box.valueChanged.connect(self._resize)
        return box

    def _use(self, tool: Tool) -> None:
        self.canvas.tool = tool

    def _choose(self, item: QListWidgetItem | None) -> None:
        if item is not None:
            self.canvas.letter = item.data(_LETTER)

    def _resize(self) -> None:
        grid = self.canvas.grid
        if self._palette is not None:
            resized = grid.resized(self.columns.value(), self.rows.value(), self._palette.blank(grid))
            self._text.replace_text(resized.text)

    def _read_text(self) -> None:
        grid = Grid.of(self._text.text())
        if grid is not None:
            self.canvas.show_grid(grid)
            for box, value in ((self.columns, grid.width), (self.rows, grid.height)):
                with QSignalBlocker(box):
                    box.setValue(value)
        if self._is_too_large != (grid is None):
            self._is_too_large = grid is None
            self._update_canvas()

    def _update_canvas(self) -> None:
        if self._is_too_large:
            self.canvas.show_palette(None, f"A level over {MAX_SIDE} cells a side can be edited only as text.")
        else:
            self.canvas.show_palette(self._palette, "The level can be painted once the rules have no error.")
        for box in (self.columns, self.rows):
            box.setEnabled(self._palette is not None and not self._is_too_large)
