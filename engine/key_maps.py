"""Which keys play which action, in a game whose controls are more than the six standard ones can say."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .errors import RollscopeError, unknown
from .files import data_folder, saving
from .stored import FileFormat

NO_KEY = "None"
ARROWS = ("Up", "Down", "Left", "Right")
NAMED_KEYS = (*ARROWS, "Space", "Return", "Shift", "Tab", "Backspace")
FORMAT = FileFormat("key maps", 1, "rollscope key maps")
_LIMIT_BYTES = 1_000_000


class KeyMap:
    """Made from a text for each action, such as "Left, A+Space". "None" is for when no key is down."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts: dict[str, str] = {}
        self._actions: dict[frozenset[str], str] = {}
        for action, text in texts.items():
            chords = [_chord(part) for part in text.split(",") if part.strip()]
            for chord in chords:
                if (other := self._actions.setdefault(frozenset(chord), action)) != action:
                    raise RollscopeError(f"{'+'.join(chord) or NO_KEY} cannot play both {other} and {action}.")
            self.texts[action] = ", ".join("+".join(chord) or NO_KEY for chord in chords)
        self.keys = frozenset(key for chord in self._actions for key in chord)

    def action(self, down: Sequence[str]) -> str | None:
        """That of the most keys among those that are down, oldest first. Of equals, that of the newest key."""
        held = [chord for chord in self._actions if chord.issubset(down)]
        best = max(held, key=lambda chord: (len(chord), max(map(down.index, chord), default=0)), default=None)
        return None if best is None else self._actions[best]


@dataclass(frozen=True)
class _StoredKeyMaps:
    games: dict[str, dict[str, str]]


def stored_key_maps() -> dict[str, dict[str, str]]:
    """The texts that the user has set, by the game's name."""
    path = data_folder() / "keys.json"
    return FORMAT.read(path, _StoredKeyMaps, _LIMIT_BYTES).games if path.exists() else {}


def store_key_map(game: str, key_map: KeyMap | None) -> None:
    """None goes back to the game's own."""
    games = {name: texts for name, texts in stored_key_maps().items() if name != game}
    games |= {game: key_map.texts} if key_map else {}
    data_folder().mkdir(parents=True, exist_ok=True)
    with saving(data_folder() / "keys.json") as temporary:
        temporary.write_text(json.dumps(FORMAT.headed(_StoredKeyMaps(games)), indent=1), "utf-8")


def _chord(text: str) -> tuple[str, ...]:
    keys = tuple(dict.fromkeys(key.strip().capitalize() for key in text.split("+")))
    if keys == (NO_KEY,):
        return ()
    for key in keys:
        if key not in NAMED_KEYS and not re.fullmatch("[!-~]", key):
            raise unknown("key", key, [*NAMED_KEYS, NO_KEY, "any letter or digit"])
    return keys
