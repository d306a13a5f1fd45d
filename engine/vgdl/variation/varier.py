"""From the text of a level to the text of a variation."""

import contextlib
import random
from collections.abc import Callable

import numpy as np

from ...actions import Action
from ...errors import RollscopeError
from ...game import Game
from ...kernels.rng import Rng
from ...seeds import nth_seed
from ..analysis import Analysis
from ..description import Description
from ..problems import VgdlError
from .edits import LevelGrid, edit_level
from .roles import TypeFacts, assign_roles

HARDNESS = (0.0, 0.5, 0.9, 1.0)  # one is drawn for each variation; see `edit_level`
MOST_STRETCH = 0.3  # of its rows and of its columns, which a strong variation may gain
SAFE_TICKS = 8
TRIES = 20
MAX_CHARACTERS = 255
MOST_EDITS = 0.6  # for each cell, at full strength
EDITED_CELLS = 2_000  # every edit looks at the whole level, so a larger one gets no more edits than this many would
_TURNS = ((np.fliplr, 0.5), (np.flipud, 0.5), (np.transpose, 0.25))  # in the order of `Symmetries`, with their chances


class Varier:
    """Knows what one level's characters are for. Any thread may use it."""

    def __init__(self, game: Description, analysis: Analysis, rows: list[str], original: Game) -> None:
        self._fewest_ticks = _ticks_survived(original)
        codes = np.array([" " * len(rows[0]), *(row.ljust(len(rows[0])) for row in rows)]).view(np.uint32)
        alphabet, cells = np.unique(codes, return_inverse=True)  # the first row only makes sure of a blank
        if len(alphabet) > MAX_CHARACTERS:
            raise RollscopeError(f"A level with more than {MAX_CHARACTERS} different characters cannot be varied.")
        self._alphabet = alphabet
        self._cells = cells.astype(np.uint8).reshape(-1, len(rows[0]))[1:]
        contents = [set(rule.types) if (rule := game.mapping.get(chr(code))) else set[str]() for code in alphabet]
        facts = TypeFacts(game, analysis)
        self._symmetries = facts.symmetries
        self._roles, self._stands_on = assign_roles(facts, contents, self._cells)

    def vary(self, load: Callable[[str], Game], seed: int, strength: float | None) -> Game:
        """The first variation that is not over at once. If each try is, they get weaker, down to the level itself."""
        rng = random.Random(seed % 2**64)
        strength = rng.random() if strength is None else strength
        for attempt in range(TRIES):
            with contextlib.suppress(VgdlError):  # as when the sprite limit now leaves the avatar out
                game = load(self._edited(rng, strength * min(1, 2 - 2 * attempt / TRIES)))
                if _ticks_survived(game) >= self._fewest_ticks:
                    return game
        return load(self._text(self._cells))

    def _edited(self, rng: random.Random, strength: float) -> str:
        cells, roles = self._cells.copy(), self._roles
        if cells.size < EDITED_CELLS and rng.random() < 2 * strength - 1:
            cells, roles = self._stretched(rng)
        size = cells.size
        groups, old_groups, rooms, steps, queue = np.zeros((5, size + 1), np.int32)
        grid = LevelGrid(
            width=cells.shape[1],
            height=cells.shape[0],
            roles=roles,
            stands_on=self._stands_on,
            cells=cells,
            groups=groups,
            rng=Rng(state=rng.getrandbits(63)),
            old_cells=cells.copy(),
            old_groups=old_groups,
            rooms=rooms,
            steps=steps,
            queue=queue,
            sides=np.empty(size, np.uint8),
            counts=np.zeros(len(self._roles), np.int32),
            is_found=np.empty(len(self._roles), np.bool_),
        )
        edit_level(grid, 2 + round(strength**2 * MOST_EDITS * min(size, EDITED_CELLS)), rng.choice(HARDNESS))
        for is_allowed, (turn, chance) in zip(self._symmetries, _TURNS, strict=True):
            if is_allowed and rng.random() < chance * min(1, 4 * strength):
                cells = turn(cells)
        return self._text(cells)

    def _stretched(self, rng: random.Random) -> tuple[np.ndarray, np.ndarray]:
        """The level with some inner rows and columns doubled, and roles that allow what that adds."""
        cells, roles = self._cells, self._roles.copy()
        is_fixed = roles["fewest"] == roles["most"]
        for keeps, in_lane in (("keeps_row", "in_row_lane"), ("keeps_column", "in_column_lane")):
            is_copied = ~roles["is_object"] | roles[in_lane] | ~(is_fixed | roles["is_landmark"])
            in_copy = np.where(is_copied & ~roles["is_avatar"], np.arange(len(roles)), roles["ground"]).astype(np.uint8)
            free = np.flatnonzero(~roles[keeps][cells[1:-1]].any(axis=1)) + 1
            doubled = rng.sample(free.tolist(), rng.randint(0, int(MOST_STRETCH * len(free))))
            cells = np.insert(cells, doubled, in_copy[cells[doubled]], axis=0).T
        counts = np.bincount(cells.ravel(), minlength=len(roles))
        roles["fewest"] = np.where(is_fixed, counts, roles["fewest"])
        roles["most"] = np.where(roles["is_object"], np.maximum(roles["most"], counts), cells.size)
        return cells.copy(), roles

    def _text(self, cells: np.ndarray) -> str:
        rows = np.ascontiguousarray(self._alphabet[cells]).view(f"U{cells.shape[1]}").ravel().tolist()
        return "\n".join(rows) + "\n"


def _ticks_survived(game: Game) -> int:
    """How long it lasts if the player waits, up to SAFE_TICKS. It is 0 if one move can win it."""
    state = game.start(nth_seed(0, "variation"))
    for action in game.actions:
        after = state.copy()
        after.step(action)
        if after.status == "win":
            return 0
    while state.status == "running" and state.tick < SAFE_TICKS:
        state.step(Action.NIL)
    return state.tick + (state.status == "running")
