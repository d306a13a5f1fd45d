"""The settings that every MCTS controller has."""

import math
from dataclasses import dataclass

from ...engine.settings import setting
from ..base import Budget
from ..other_player import OtherPlayerSettings

MAX_DEPTH = 1_000
ENDING_HELP = (
    "What a win adds to a play-out's reward, and a loss takes from it, once rewards are scaled to 0 to 1. "
    "If empty, they count ±10,000,000 before scaling, as in GVGAI's sample agent, which flattens all other rewards."
)


@dataclass(frozen=True)
class SearchSettings(OtherPlayerSettings, Budget):
    depth: int | None = setting(
        None,
        "Ticks in a play-out, in the tree and the rollout together. With auto, 10 in VGDL games and 60 in Rapid Roll.",
        1,
        MAX_DEPTH,
        unset=lambda game: game.horizon,
    )
    exploration: float = setting(math.sqrt(2), "C in UCB1: how much a seldom tried action is favoured.", 0, 100)
    ending_weight: float | None = setting(2.0, ENDING_HELP, 0, 1_000, unset="huge")
    threads: int = setting(1, "Threads that search. Each grows its own tree, and the trees are added up.", 1, 16)
    max_nodes: int = setting(
        1_000_000, "The size at which a thread's tree stops growing. A node takes 32 bytes.", 10, 30_000_000
    )
