"""The workbench's tabs: the table of them, and their base class."""

from .shell import Workbench
from .tab_page import TabPage

# Title: "module:Class" within this package. A tab is imported and made when it is first shown.
TABS = {
    "Play": "play.tab:PlayTab",
    "Side by side": "side_by_side.tab:SideBySideTab",
    "Train": "train.tab:TrainTab",
    "Demonstrations": "demonstrations.tab:DemonstrationsTab",
    "Experiments": "experiments.tab:ExperimentsTab",
    "Editor": "editor.tab:EditorTab",
}


class Tab(TabPage):
    """One page of the workbench. It overrides those methods of `TabPage` that it needs."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
