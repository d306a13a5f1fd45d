"""One player's part of a session: who plays for it, and what its controllers are thinking."""

from ...controllers import HUMAN, missing_capability
from ...controllers.human import Human
from ...engine import Action, Decision, Game, State
from ...engine.episodes import controller_seed
from ...engine.recording import Branch
from ..opening import OPENING
from .controller_threads import ControllerPool, ControllerThread
from .search_steps import SearchSteps
from .snapshot import SideSummary
from .thinking import PendingMoves, Position, SecondOpinions
from .thinking_along import ThinkingAlong

DEFAULT_CONTROLLER = OPENING.controller


def default_controller(game: Game) -> str:
    """Who plays when nobody was chosen: a search, or a person if the game cannot be searched."""
    return HUMAN if missing_capability(DEFAULT_CONTROLLER, game) else DEFAULT_CONTROLLER


class Side:
    """Its controllers are its own, so two sides with one name share no settings and nothing that was learned."""

    def __init__(self, player: int, pool: ControllerPool) -> None:
        self.player, self.pool = player, pool
        self.controller = self.fallback = DEFAULT_CONTROLLER  # the second plays on if the first cannot be made
        self.moves, self.search_steps = PendingMoves(), SearchSteps()
        self.opinions, self.along = SecondOpinions(pool), ThinkingAlong(pool)
        self.state: State  # the position that is shown, as this side has it
        self.is_out = False  # dead in a game that goes on for the other player, and so not asked for moves

    @property
    def thread(self) -> ControllerThread:
        return self.pool.thread(self.controller)

    @property
    def human(self) -> Human | None:
        controller = self.pool.made(self.controller)
        return controller if isinstance(controller, Human) else None

    def begin(self, game: Game, seed: int) -> None:
        self.end()
        self.fallback = default_controller(game)
        self.pool.begin(game.side(self.player) if game.is_joint else game, controller_seed(game, self.player, seed))

    def end(self) -> None:
        self.moves.drop()
        self.opinions.drop()
        self.along.restart()
        self.pool.close_all()

    def show(self, state: State) -> None:
        """Follow the game to another position."""
        self.state, self.is_out = self._own(state)
        self.opinions.drop()
        self.search_steps.restart()

    def switch(self, controller: str) -> None:
        if self.pool.made(self.controller):
            self.fallback = self.controller
        self.controller = controller
        self._think_again()

    def replace(self, controller: str) -> None:
        """Close a controller, so that it is made afresh when it is next needed."""
        self.pool.close(controller)
        self.opinions.ask_again(controller)
        self.along.ask_again(controller)
        if controller == self.controller:
            self._think_again()

    def move(self, position: Position) -> Decision | None:
        """Its agent's move in the position that is shown, once that is known."""
        return Decision(Action.NIL) if self.is_out else self.moves.decision(position)

    def knows_reply(self, after: State, actions: tuple[str, ...], explain: bool) -> bool:
        """Whether its agent has its move for the state that these actions lead to. It starts on that if need be."""
        own, is_out = self._own(after)
        return is_out or self.moves.knows_next(self.thread, own, actions, explain)

    def summary(self, branch: Branch, position: Position, may_think: bool) -> SideSummary:
        """`branch` is this side's. Where it is not thinking, the decision is the recorded one."""
        thread, tick = self.pool.find(self.controller), self.state.tick
        decision, decided_by, thinking_since = None, self.controller, None
        if may_think:
            decision = self.moves.decision(position)
        if may_think and self.state.status == "running":
            starting = thread is not None and thread.controller is None
            thinking_since = thread.began if thread and starting else self.moves.busy_since(position)
        if decision is None and thinking_since is None:
            decision, decided_by = branch.decision_at(tick), branch.controller_at(tick) or decided_by
        elif decision is None and branch.game.is_external and branch.controller_at(tick - 1) == self.controller:
            decision = branch.decision_at(tick - 1)  # nobody thinks ahead here, so the panels would flicker
        settings = thread.controller.settings if thread and thread.controller else None
        stepping_since = self.search_steps.busy_since()
        return SideSummary(self.controller, settings, decision, decided_by, thinking_since or stepping_since)

    def _own(self, state: State) -> tuple[State, bool]:
        if not state.game.is_joint:
            return state, False
        own = state.side(self.player)
        return own, not own.avatar.alive

    def _think_again(self) -> None:
        self.moves.drop()
        self.search_steps.ask_again()
