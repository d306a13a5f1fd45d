"""Variations of a level, for any VGDL game. See docs/levels.md."""

from .varier import Varier

__all__ = ["Varier"]
