"""Pictures of games. `type_colors` needs no pygame, so the renderer is imported only when it is asked for."""

from typing import TYPE_CHECKING, Any

from .colors import type_colors

if TYPE_CHECKING:
    from .renderer import LegendItem, Renderer

__all__ = ["LegendItem", "Renderer", "type_colors"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    from . import renderer

    return getattr(renderer, name)
