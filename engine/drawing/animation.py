"""One picture that follows a game from state to state, and is drawn again only where sprites have changed."""

import numpy as np

from ..capabilities import SPRITES
from ..state import State
from .renderer import Renderer

_MOST_CHANGES = 300  # sprites that came, went or moved; with more, the whole picture is drawn


class Animation:
    """Draws into `picture`, uint8 [height, width, 3] of the renderer's size, which may be part of a larger array."""

    def __init__(self, renderer: Renderer, picture: np.ndarray) -> None:
        self._renderer, self._picture = renderer, picture
        self._scratch = np.empty(picture.shape, np.uint8)
        self._whole = np.array([[0, 0, *renderer.size]])
        self._ground: np.ndarray | None = None
        self._records: set[bytes] = set()
        types, pictures = renderer.game.types, renderer.pictures
        self._overhang = np.array([max(kind.shrink - 1, 0) / 2 if kind.shrink < 16 else 0 for kind in types])
        self._joins = np.array([number in pictures and bool(pictures[number].joined) for number in range(len(types))])

    def show(self, state: State) -> np.ndarray:
        """Make the picture that of `state`, and return the boxes that may have changed: [n, left top right bottom]."""
        if SPRITES not in state.game.capabilities:
            self._picture[:] = self._renderer.draw(state)
            return self._whole
        ground, sprites = self._renderer.layers(state)
        records = set(sprites.view(f"V{sprites.itemsize}").tolist())
        changed, boxes = records ^ self._records, self._whole
        if ground is self._ground and len(changed) <= _MOST_CHANGES:
            boxes = self._boxes(np.frombuffer(b"".join(changed), sprites.dtype))
            reach = self._boxes(sprites).T[:, :, None]
            left, top, right, bottom = boxes.T
            sprites = sprites[((reach[0] < right) & (reach[2] > left) & (reach[1] < bottom) & (reach[3] > top)).any(1)]
        self._ground, self._records = ground, records
        parts = [np.s_[top:bottom, left:right] for left, top, right, bottom in boxes.tolist()]
        for part in parts:
            self._scratch[part] = ground[part]
        self._renderer.paint(self._scratch, sprites)  # outside the boxes, this leaves nonsense
        for part in parts:
            self._picture[part] = self._scratch[part]
        return boxes

    def _boxes(self, sprites: np.ndarray) -> np.ndarray:
        """All that each sprite can affect: its picture, and that of one above it which it may join."""
        x, y, width, height, kind = (sprites[name] for name in ("x", "y", "width", "height", "type"))
        across, down = width * self._overhang[kind], height * self._overhang[kind]
        above = self._joins[kind] * self._renderer.game.block
        boxes = np.stack([x - across, y - down - above, x + across + width, y + down + height], axis=1)
        boxes = boxes * self._renderer.scale + (-1, -1, 2, 2)  # for rounding
        return np.clip(boxes, 0, self._renderer.size * 2).astype(np.int64)
