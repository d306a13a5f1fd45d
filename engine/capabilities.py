"""What a game may offer beyond stepping, scoring and drawing. A controller names those that it needs."""

from typing import NewType

Capability = NewType("Capability", str)
"""Its text completes "This needs ...". A package may define its own."""

MODEL = Capability("a compiled forward model")
LEVEL_TEXT = Capability("levels that are written as text")
SPRITES = Capability("a list of sprites")
FRAMES = Capability("frames to learn from, as a compiled forward model with sprites or a Gymnasium environment gives")
