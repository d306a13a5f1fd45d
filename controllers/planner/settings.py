"""The planner's settings: its budget, and a switch for each technique."""

from dataclasses import dataclass

from ...engine.settings import setting
from ..base import Budget
from ..other_player import OtherPlayerSettings


@dataclass(frozen=True)
class PlannerSettings(OtherPlayerSettings, Budget):
    targets: bool = setting(True, "Head for the sprites that have proved worth reaching, by real path distance.")
    safety: bool = setting(True, "Rule out moves that kill or trap the avatar more often than others in samples.")
    exploration: bool = setting(True, "Search best first for a win or a gain, with one random seed.")
    novelty: bool = setting(True, "In that search, expand the states first that are least like those seen.")
    deliberation: bool = setting(True, "Where waiting is harmless, stand still and carry one search over many ticks.")
    macros: bool = setting(True, "While it stands still, also search over whole walks that end in a touch or a shot.")
    plan_reuse: bool = setting(True, "Keep the best plan from tick to tick, and check it again.")
    horizon: int | None = setting(
        None, "Ticks over which plans are compared. With auto, the budget decides.", 2, 500, unset="auto"
    )
