"""Data that ships with Rollscope: games, levels, art and trained weights."""

from pathlib import Path

FOLDER = Path(__file__).parent
GAMES = FOLDER / "games"
ICONS = FOLDER / "icons"
SPRITES = FOLDER / "sprites"
WEIGHTS = FOLDER / "weights"
