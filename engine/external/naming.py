"""Names for an environment's actions, and its key map. This runs beside the environment."""

import contextlib
import re
from collections.abc import Iterable
from typing import Any

from ..actions import Action
from ..key_maps import ARROWS, NO_KEY, KeyMap

# Gymnasium's own environments name their actions only in their documentation. These go by the class.
_DOCUMENTED = {
    "CartPoleEnv": "LEFT RIGHT",
    "MountainCarEnv": "LEFT NIL RIGHT",
    "AcrobotEnv": "LEFT NIL RIGHT",
    "LunarLander": "NIL LEFT UP RIGHT",
    "FrozenLakeEnv": "LEFT DOWN RIGHT UP",
    "CliffWalkingEnv": "UP RIGHT DOWN LEFT",
    "TaxiEnv": "DOWN UP RIGHT LEFT PICK_UP DROP_OFF",
    "BlackjackEnv": "STICK HIT",
}
_MINATAR = ("NIL", "LEFT", "UP", "RIGHT", "DOWN", "FIRE")
_NO_OPERATIONS = ("NOOP", "NO_OP", "NOP", "NONE", "NOTHING")
_SPARE_KEYS = ("Space", *"ZXCQFJKL")
_WASD = dict(zip("WSAD", ARROWS, strict=True))
_PYGAME_KEYS = {  # its codes, other than those of printed characters
    **{1073741903 + offset: key for offset, key in enumerate(("Right", "Left", "Down", "Up"))},
    8: "Backspace",
    9: "Tab",
    13: "Return",
    32: "Space",
    1073742049: "Shift",
    1073742053: "Shift",
}


def action_names(env: Any, count: int) -> tuple[str, ...]:
    given = _asked(env, "get_action_meanings") or _documented(env.unwrapped)
    names = [re.sub("[^A-Z0-9]+", "_", str(name).upper())[:40] for name in given]
    names = [str(Action.NIL) if name in _NO_OPERATIONS else name for name in names]
    is_usable = len(names) == len(set(names)) == count and all(names)
    return tuple(names if is_usable else (f"ACTION_{number}" for number in range(count)))


def key_texts(env: Any, actions: tuple[str, ...], first: int) -> dict[str, str]:
    """From `get_keys_to_action`, as `gymnasium.utils.play` reads it, or else from the actions' names.

    `first` is the environment's number for its first action, which is played with no key down unless it has one.
    """
    chords: dict[str, list[str]] = {action: [] for action in actions}
    for keys, number in _own_bindings(env):
        if 0 <= number - first < len(actions):
            chords[actions[number - first]].append("+".join(keys) or NO_KEY)
    if not any(chords.values()):
        chords = _by_name(actions)
    if not any(NO_KEY in each for each in chords.values()):
        if Action.NIL in actions:
            chords[Action.NIL] = [NO_KEY]
        elif not chords[actions[0]]:
            chords[actions[0]] = [NO_KEY]
    return KeyMap({action: ", ".join(each) for action, each in chords.items()}).texts


def _asked(env: Any, method: str) -> Any:
    with contextlib.suppress(AttributeError, NotImplementedError):
        return env.get_wrapper_attr(method)()
    return None


def _documented(core: Any) -> Iterable[str]:
    package = type(core).__module__.partition(".")[0]
    if package == "minatar":
        return [_MINATAR[number] for number in core.action_set]
    return _DOCUMENTED.get(type(core).__name__, "").split() if package == "gymnasium" else ()


def _own_bindings(env: Any) -> list[tuple[tuple[str, ...], int]]:
    """W, A, S and D count as arrows, as in every game here, unless the environment uses both."""
    given = dict(_asked(env, "get_keys_to_action") or {})
    named = {tuple(map(_key_name, [keys] if isinstance(keys, int) else keys)): n for keys, n in given.items()}
    aliases = {} if any(key in ARROWS for keys in named for key in keys) else _WASD
    return [(tuple(aliases.get(key, key) for key in keys), int(n)) for keys, n in named.items() if all(keys)]


def _key_name(key: int | str) -> str:
    """Empty for a key that cannot be bound."""
    code = ord(key) if isinstance(key, str) and len(key) == 1 else key
    if not isinstance(code, int):
        return ""
    return _PYGAME_KEYS.get(code) or (chr(code).upper() if 32 < code < 127 and chr(code) not in "+," else "")


def _by_name(actions: tuple[str, ...]) -> dict[str, list[str]]:
    chords = {action: [action.capitalize()] if action.capitalize() in ARROWS else [] for action in actions}
    is_unnamed = actions[0] == "ACTION_0"
    arrows = ("Left", "Right", "Up", "Down") if is_unnamed and len(actions) > 2 else ()
    unbound = [action for action in actions[is_unnamed:] if not chords[action] and action != Action.NIL]
    return chords | {action: [key] for action, key in zip(unbound, (*arrows, *_SPARE_KEYS), strict=False)}
