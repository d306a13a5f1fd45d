"""The Python side of one thread's search: it owns the memory behind the kernels' structs, and reads it out."""

from typing import Any

import numpy as np

from ...engine import Action, Decision, Game, State
from ...engine.actions import ACTIONS, CODES
from ...engine.decision import ActionValues, Table, Trails
from ...engine.decision import Tree as TopNodes
from ...engine.kernels import array_of
from ...engine.kernels.dice import Dice, as_int64
from ...learners.bias import EvolutionStrategy, FeatureSet, KnowledgeBase, QLearning
from ...learners.bias.isolation import isolated, isolated_zeros
from .search import EVOLVED, Q_LEARNED, UNIFORM, Search, pool, think
from .settings import MAX_DEPTH, EsSettings, QSettings
from .summary import MAX_NODES, Summary
from .timer import Timer
from .trails import Tracker
from .tree import Node, Tree


class Worker:
    """A search with uniformly random rollouts."""

    def __init__(self, game: Game) -> None:
        self.actions = game.actions or (Action.NIL,)
        codes = np.array([CODES[action] for action in self.actions], np.uint8)
        model = game.new_model()
        self._dice = isolated_zeros(1, Dice.dtype)
        self._horizon = game.horizon
        self._explains = False
        self.search = isolated(
            Search,
            model=model,
            dice=Dice.over(self._dice),
            codes=codes,
            root=np.empty(len(model.memory), np.uint8),
            tree=isolated(Tree, nodes=Node.array(0), actions=len(codes)),
            path=isolated_zeros(MAX_DEPTH + 1, np.int32),
            summary=_new_summary(codes),
            tracker=Tracker(
                visits=np.zeros((game.height, game.width), np.int32),
                deaths=np.zeros((game.height, game.width), np.int32),
                path=np.zeros((MAX_DEPTH + 1, 2), np.int32),
            ),
        )
        self._think, self._pool = think.native, pool.native

    def enlist(self, seed: int, stream: int, interrupted: np.ndarray) -> None:
        """Become thread number `stream` of a controller."""
        self.search.dice.state = as_int64(seed)
        self.search.stream = stream
        self.search.timer = isolated(Timer, interrupted=interrupted)

    def configure(self, settings: Any) -> None:
        search, tree = self.search, self.search.tree
        search.depth = settings.depth or self._horizon
        search.huge_endings = settings.ending_weight is None
        tree.ending_weight = settings.ending_weight or 0.0
        tree.exploration = settings.exploration
        if len(tree.nodes) != settings.max_nodes:
            # Not zeroed, so pages stay untouched until the tree reaches them.
            tree.nodes = np.empty(settings.max_nodes, Node.dtype)  # pyright: ignore[reportAttributeAccessIssue]

    def learned(self) -> list[np.ndarray]:
        """The arrays that last from move to move. Every later move follows from them."""
        return [self._dice]

    def recall(self, learned: list[np.ndarray]) -> None:
        """Overwrite `learned()` with a copy of it, or with another worker's."""
        for own, other in zip(self.learned(), learned, strict=True):
            own[...] = other

    def think(self, state: State, iterations: int, deadline_ns: int, explain: bool) -> tuple[int, int]:
        """Search until either limit, and return the iterations and the ticks played. The GIL is free meanwhile."""
        if explain != self._explains:
            self.search.explains = self._explains = explain
        state.load_into(self.search.model)
        return self._think(self.search.address, iterations, deadline_ns)

    def pool(self, helper: "Worker") -> None:
        """Add the result of another worker's `think` on the same state to that of our own."""
        self._pool(self.search.address, helper.search.address)

    def weights(self) -> Table | None:
        return None

    def knowledge(self) -> Table | None:
        return None

    def decision(self, iterations: int, ticks: int, elapsed_ms: float) -> Decision:
        """The result of the last `think`."""
        summary, tracker = self.search.summary, self.search.tracker
        line = tuple([ACTIONS[code] for code in array_of(summary.line)[: summary.line_length].tolist()])
        size = summary.size
        columns = (summary.parent, summary.action, summary.visits, summary.value)
        trails = path = None
        if self._explains:
            trails = Trails(array_of(tracker.visits).copy(), array_of(tracker.deaths).copy())
            path = array_of(tracker.path)[: tracker.path_length].copy()
        return Decision(
            line[0],
            iterations,
            ticks,
            self.search.tree.depth,
            elapsed_ms,
            ActionValues(self.actions, array_of(summary.action_values).copy(), array_of(summary.action_visits).copy()),
            TopNodes(*[array_of(column)[:size].copy() for column in columns]),
            self.weights(),
            self.knowledge(),
            line,
            path,
            trails=trails,
        )


class _InformedWorker(Worker):
    """A search with features and a knowledge base."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._features = FeatureSet(game)
        self._knowledge = KnowledgeBase(self._features)
        self._knows = False
        self.search.knowledge = self._knowledge.struct
        self.search.start, self.search.step = self._knowledge.new_mark(), self._knowledge.new_mark()

    def configure(self, settings: Any) -> None:
        super().configure(settings)
        self._features.configure(settings)
        self._knowledge.configure(settings)
        self.search.knows = self._knows = settings.knowledge

    def learned(self) -> list[np.ndarray]:
        return super().learned() + self._features.learned + self._knowledge.learned

    def knowledge(self) -> Table | None:
        return self._knowledge.table() if self._knows else None


class EsWorker(_InformedWorker):
    def __init__(self, game: Game, parents: int) -> None:
        super().__init__(game)
        self._strategy = EvolutionStrategy(self._features, self.actions, parents)
        self._evolves = False
        self.search.evolution = self._strategy.struct

    def configure(self, settings: EsSettings) -> None:
        super().configure(settings)
        self._strategy.configure(settings)
        self._evolves = settings.evolution
        self.search.policy = EVOLVED if settings.evolution else UNIFORM

    def learned(self) -> list[np.ndarray]:
        return super().learned() + self._strategy.learned

    def weights(self) -> Table | None:
        return self._strategy.table() if self._evolves else None


class QWorker(_InformedWorker):
    def __init__(self, game: Game, linear: bool) -> None:
        super().__init__(game)
        self._learner = QLearning(self._features, self.actions, linear)
        self.search.learner = self._learner.struct
        self.search.policy = Q_LEARNED

    def configure(self, settings: QSettings) -> None:
        super().configure(settings)
        self._learner.configure(settings)

    def learned(self) -> list[np.ndarray]:
        return super().learned() + self._learner.learned

    def weights(self) -> Table | None:
        return self._learner.table()


def _new_summary(codes: np.ndarray) -> Summary:
    return Summary(
        codes=codes,
        action_visits=np.zeros(len(codes), np.int64),
        action_values=np.zeros(len(codes)),
        line=np.zeros(MAX_DEPTH, np.uint8),
        node=np.zeros(MAX_NODES, np.int32),
        choice=np.zeros(MAX_NODES, np.uint8),
        parent=np.zeros(MAX_NODES, np.int32),
        action=np.zeros(MAX_NODES, np.uint8),
        visits=np.zeros(MAX_NODES, np.int32),
        value=np.zeros(MAX_NODES),
        heap=np.zeros(MAX_NODES * len(codes), np.int64),
    )
