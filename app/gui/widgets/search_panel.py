"""Why a move was chosen: the effort, each action's visits and value, and the tree."""

from pathlib import PureWindowsPath

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from ....controllers.registry import BUILT_IN, HUMAN
from ....engine import Decision, Game
from .action_bars import ActionBars
from .basics import boxed, column, number, row
from .export import Tables
from .facts import Facts
from .panel import Page, Panel
from .trees import Moves, TreeDiagram, TreeOutline

UNEXPLAINED = (HUMAN, "random", "scripted")  # whose decisions never hold more than the move
_TREE_NEEDS_PX = 330
_MOST_NOTE_LETTERS = 400
_ONLY_THE_MOVE = "Only the move was recorded, and not the search or the learning behind it."


def label_of(controller: str) -> str:
    """What to call a controller. A name from a recording can be any text, so nothing is looked up on the disk."""
    if controller in BUILT_IN:
        return BUILT_IN[controller].label
    return PureWindowsPath(controller).name[:40] or "The player"


def why_missing(decision: Decision, controller: str, usually: str) -> str:
    """Why a part of a decision is empty. An experiment's episode or an action file has lost all but the move."""
    is_bare = not decision.elapsed_ms and all(part is None for part in (decision.values, decision.weights))
    return _ONLY_THE_MOVE if is_bare and controller not in UNEXPLAINED else usually


def effort_facts(decision: Decision) -> dict[str, str]:
    facts = {"move": decision.action.capitalize()}
    if decision.iterations:
        facts |= {"iterations": f"{decision.iterations:,}", "depth": str(decision.depth)}
    if decision.simulated_ticks and decision.elapsed_ms:
        facts["simulated ticks/s"] = number(decision.simulated_ticks / decision.elapsed_ms * 1000)
    if decision.elapsed_ms:
        facts["time"] = f"{number(decision.elapsed_ms, 2)} ms"
    return facts


class SearchView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.facts, self.bars, self.diagram = Facts(), ActionBars(), TreeDiagram()
        self.notes = Facts(11, bold=False)
        middle = row((self.bars, 1), (self.diagram, 1), spacing=14)
        self.values = Page(boxed(middle))
        self.setLayout(column(self.facts, self.notes, (self.values, 1), spacing=4))

    def show_decision(self, decision: Decision, controller: str) -> None:
        self.facts.set_facts(effort_facts(decision))
        self.notes.set_facts({name: text[:_MOST_NOTE_LETTERS] for name, text in decision.notes.items()})
        self.notes.setVisible(bool(decision.notes))
        self.bars.show_decision(decision, controller)
        self.diagram.show_decision(decision, controller)
        self.bars.setVisible(decision.values is not None)
        self._fit_diagram()
        explained = decision.values is not None or decision.tree is not None
        why_not = why_missing(decision, controller, f"{label_of(controller)} gives no values for its moves.")
        self.values.set_reason("" if explained else why_not)

    def tables(self) -> Tables:
        return self.bars.tables() | ({"tree": self.diagram.nodes.rows} if self.diagram.nodes else {})

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_diagram()

    def _fit_diagram(self) -> None:
        has_room = self.width() >= _TREE_NEEDS_PX or self.bars.isHidden()
        self.diagram.setVisible(self.diagram.nodes is not None and has_room)


class SearchPanel(Panel):
    node_chosen = Signal(object)  # the moves that lead to it

    def __init__(self) -> None:
        self.view, self.outline = SearchView(), TreeOutline()
        self.search_page, self.tree_page = Page(self.view), Page(self.outline)
        super().__init__("Search", self.search_page)
        self.add_page("Tree", self.tree_page)
        self.decision: Decision | None = None
        self.view.diagram.chosen.connect(self.node_chosen)
        self.outline.chosen.connect(self.node_chosen)
        self.show_decision(None)

    def show_decision(
        self, decision: Decision | None, controller: str = "", why_none: str = "No move yet.", game: Game | None = None
    ) -> None:
        """`game` names the actions of a tree, which holds only their codes."""
        self.decision = decision
        if game is not None:
            self.outline.all_actions = self.view.diagram.all_actions = game.all_actions
        self.outline.show_decision(decision)
        if decision is None:
            self.view.bars.show_decision(None)
            self.view.diagram.show_decision(None)
            self.search_page.set_reason(why_none)
            self.tree_page.set_reason(why_none)
        else:
            self.view.show_decision(decision, controller)
            self.search_page.set_reason("")
            why_not = why_missing(decision, controller, f"{label_of(controller)} gave no tree for this move.")
            self.tree_page.set_reason("" if decision.tree else why_not)

    def select(self, moves: Moves | None) -> None:
        self.view.diagram.select(moves)
