"""The Python side of one thread's search: it owns the memory behind the kernels' structs, and reads it out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine import Decision, Game, State
from ...engine.decision import ActionValues, RolloutMap, Trails, Tree
from ...engine.kernels import array_of, zeros
from ...engine.kernels.rng import Rng, as_int64
from ...learners.bias import Evaluator, RolloutPolicy, Simulation
from ..base import Limits
from ..other_player import OtherPlayerModel
from .kept_states import KeptStates
from .playout_log import PlayoutLog
from .policy_sampler import PolicySampler, sample_policy
from .search import Search, merge, think
from .settings import MAX_DEPTH
from .summary import TreeSummary
from .timer import SearchTimer
from .trails import Tracker
from .tree import ROOT, SearchTree, TreeNode

Parts = tuple[RolloutPolicy, Evaluator]


class Worker:
    def __init__(
        self, game: Game, actions: Sequence[str], parts: Parts, seed: int, stream: int, interrupted: np.ndarray
    ) -> None:
        """Thread number `stream` of a controller. All of its threads share the flag `interrupted`."""
        policy, evaluator = parts
        codes = np.array([game.codes[action] for action in actions], np.uint8)
        self.learned: list[np.ndarray] = []  # all that lasts from move to move
        self._game, self.actions, self._model = game, tuple(actions), game.new_model()
        self.other = OtherPlayerModel(game, self._model)
        self._explains = False
        self._sampler: PolicySampler | None = None  # made when it is first needed
        self.search = Search(
            simulation=Simulation(model=self._model, codes=codes, rng=Rng(state=as_int64(seed))),
            policy=policy,
            evaluator=evaluator,
            root=np.empty(len(self._model.memory), np.uint8),
            tree=SearchTree(nodes=TreeNode.array(0), actions=len(codes)),
            path=zeros(MAX_DEPTH + 1, np.int32),
            stream=stream,
            timer=SearchTimer(interrupted=interrupted),
            summary=TreeSummary(codes),
            tracker=Tracker(game.height, game.width),
            log=PlayoutLog(0, 0),
        )
        self._think, self._merge = think.native, merge.native
        sample_policy.load()

    def configure(self, settings: Any) -> None:
        search, tree = self.search, self.search.tree
        search.policy.configure(settings)
        search.evaluator.configure(settings)
        self.other.configure(settings)
        evaluator = search.evaluator
        watches_tree = evaluator.learn_events or evaluator.after_tick or evaluator.fill_priors
        search.kept = KeptStates(not watches_tree, self._game.is_deterministic and self._game.players == 1)
        search.depth = settings.depth or self._game.horizon
        search.huge_endings = settings.ending_weight is None
        tree.set(ending_weight=settings.ending_weight or 0.0, exploration=settings.exploration)
        if len(tree.nodes) != settings.max_nodes:
            # Not zeroed, so pages stay untouched until the tree reaches them.
            priors = np.empty(settings.max_nodes if search.evaluator.fill_priors else 0, np.float32)
            tree.set(nodes=np.empty(settings.max_nodes, TreeNode.dtype), priors=priors)
        arrays = (array for part in (search.simulation, search.policy, search.evaluator) for array in part.variables())
        self.learned = list({(array.ctypes.data, array.size): array for array in arrays}.values())  # parts share some
        self.learned += self.other.learned
        self._sampler = None

    def copy_learned(self) -> list[np.ndarray]:
        return [array.copy() for array in self.learned]

    def restore(self, learned: list[np.ndarray]) -> None:
        """Overwrite `learned` with a copy of it, or with another worker's."""
        for own, other in zip(self.learned, learned, strict=True):
            own[...] = other

    def think(self, state: State, limits: Limits, explain: bool) -> tuple[int, int]:
        """Search until one of the limits, and return the iterations and the ticks played. The GIL is free meanwhile."""
        if explain != self._explains:
            self.search.explains = self._explains = explain
        state.load_into(self._model)
        self.other.observe()
        return self._think(self.search.address, *limits)

    def merge(self, helper: "Worker") -> None:
        """Add the result of another worker's `think` on the same state to that of our own."""
        self._merge(self.search.address, helper.search.address)

    def decision(self, iterations: int, ticks: int, elapsed_ms: float) -> Decision:
        """The result of the last `think`."""
        summary, tracker = self.search.summary, self.search.tracker
        line = tuple([self._game.all_actions[code] for code in array_of(summary.line)[: summary.line_length].tolist()])
        size = summary.size
        columns = (summary.parent, summary.action, summary.visits, summary.value)
        values, visits = array_of(summary.action_values).copy(), array_of(summary.action_visits).copy()
        trails = path = rollout_map = None
        gauges = {}
        if self._explains:
            trails = Trails(array_of(tracker.visits).copy(), array_of(tracker.deaths).copy())
            path = array_of(tracker.path)[: tracker.path_length].copy()
            gauges = self.search.policy.gauges() | self.search.evaluator.gauges()
            rollout_map = self._rollout_map() if iterations else None
        return Decision(
            line[0],
            iterations,
            ticks,
            self.search.tree.depth,
            elapsed_ms,
            ActionValues(self.actions, values, visits, priors=self._priors() if iterations else None),
            Tree(*[array_of(column)[:size].copy() for column in columns]),
            self.search.policy.table(),
            self.search.evaluator.table(),
            line,
            path,
            trails=trails,
            gauges=gauges,
            weights_note=self.search.policy.note() or "",
            rollout_map=rollout_map,
        )

    def _priors(self) -> np.ndarray | None:
        tree = self.search.tree
        if not len(tree.priors):
            return None
        first = array_of(tree.nodes)["children"][ROOT]
        return array_of(tree.priors)[first : first + tree.actions].copy()

    def _rollout_map(self) -> RolloutMap:
        self._sampler = self._sampler or PolicySampler(self.search)
        learned = self.copy_learned()
        try:
            return self._sampler.rollout_map(self.search)
        finally:
            self.restore(learned)
