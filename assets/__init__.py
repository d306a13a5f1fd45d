"""Data that ships with Rollscope: games, levels, art, trained weights and exercises."""

from pathlib import Path

FOLDER = Path(__file__).parent
EXERCISES = FOLDER / "exercises"
GAMES = FOLDER / "games"
ICONS = FOLDER / "icons"
SPRITES = FOLDER / "sprites"
WEIGHTS = FOLDER / "weights"
