"""Variations of a level, for any VGDL game. See docs/levels.md."""

from .roles import TypeFacts
from .varier import Varier

__all__ = ["TypeFacts", "Varier"]
