"""MCTS that a trained DQN guides."""

from dataclasses import dataclass
from typing import Any, cast

from ...engine import MODEL, SPRITES, Game
from ...engine.settings import changed, setting
from ...learners.dqn.guide import GuideNetwork, GuideSettings, NetworkRollout, NetworkValue
from ...learners.dqn.policy import Policy, require_policy
from ..dqn import DqnPlay, load_policy
from .controller import Mcts
from .settings import ENDING_HELP, SearchSettings
from .workers import Parts


@dataclass(frozen=True)
class NetSettings(GuideSettings, DqnPlay, SearchSettings):
    exploration: float = setting(1.0, "C in PUCT: how much the prior counts against what the search has found.", 0, 100)
    ending_weight: float | None = setting(0.7, ENDING_HELP, 0, 1_000, unset="huge")


class MctsNet(Mcts):
    """The network gives the prior of PUCT, plays the rollouts, and values the states in which they end."""

    Settings = NetSettings
    needs = (MODEL, SPRITES)

    def __init__(self, game: Game, seed: int, settings: NetSettings, policy: Policy | None = None) -> None:
        """`policy` stands in for the setting `weights`, if it is in no file."""
        self._policy = load_policy(game, settings) if policy is None else require_policy(policy, game)
        super().__init__(game, seed, settings, self._policy.actions)

    def new_parts(self) -> Parts:
        network = GuideNetwork(self.game, self._policy)
        return NetworkRollout(network), NetworkValue(self.game, network, self._policy)

    def configure(self, **changes: Any) -> None:
        before = cast(NetSettings, self.settings)
        if (settings := changed(before, changes)).weights != before.weights:
            policy = load_policy(self.game, settings)
            GuideNetwork(self.game, policy)  # a network that cannot guide is refused before anything changes
            self._policy = policy
            self._workers.clear()
        super().configure(**changes)
