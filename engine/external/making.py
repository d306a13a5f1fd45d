"""Finding, making and describing an environment. This runs in its process."""

import contextlib
import importlib
import math
import sys
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from PIL import Image

from ..actions import ACTIONS, MAX_ACTIONS
from ..errors import RollscopeError
from .consent import split_name
from .description import MAX_PICTURE_SIDE, UNBOUNDED, EnvironmentFacts, Observations
from .naming import action_names, key_texts

MAX_TICKS = 27_000  # without a limit of its own: half an hour of an Atari game
_TICKS_PER_SECOND = 10.0
_ATARI_FRAMES_PER_SECOND = 60
_MOST_BOUNDS = 65_536  # numbers whose bounds are listed one by one
_PACKAGES = {"ale_py": "ale-py", "minatar": "minatar"}  # for pip


def register(name: str) -> None:
    """Import what registers the environment."""
    module, identifier = split_name(name)
    namespace = identifier.rpartition("/")[0]
    if module:
        sys.dont_write_bytecode = True  # a cached file would hide an edit made within the same second
        sys.path.insert(0, str(Path.cwd()))
        _import(module, name)
    elif namespace == "ALE":
        _import("ale_py", name)
    elif namespace == "MinAtar":
        _import("minatar", name)
    elif not namespace and identifier not in gymnasium.registry:  # such as PongNoFrameskip-v4
        with contextlib.suppress(ImportError):
            importlib.import_module("ale_py")
    if namespace and identifier not in gymnasium.registry:
        for point in entry_points(group="gymnasium.envs", name=namespace):
            if callable(plugin := point.load()):
                plugin()


def make(name: str) -> Any:
    try:
        return gymnasium.make(split_name(name)[1], render_mode="rgb_array", disable_env_checker=True)
    except ModuleNotFoundError as error:
        raise _missing(error, name) from None
    except (gymnasium.error.Error, TypeError) as error:
        if "render_mode" in str(error).partition(" was raised from")[0]:
            raise _no_pictures(name) from None
        if isinstance(error, TypeError):
            raise
        is_unknown = isinstance(error, gymnasium.error.UnregisteredEnv) and not split_name(name)[0]
        hint = " If a package or a module of yours registers it, write gym:MODULE:ID." * is_unknown
        raise RollscopeError(f"{name} cannot be made. {str(error).rstrip('.')}.{hint}") from None


def describe(name: str) -> EnvironmentFacts:
    env = make(name)
    actions = action_names(env, len(action_values(env.action_space, name)))
    observation = env.reset(seed=0)[0]
    picture = _first_picture(env, name)
    shrink = max(1.0, max(picture.shape[:2]) / MAX_PICTURE_SIDE)
    rows, columns = (max(1, int(side / shrink)) for side in picture.shape[:2])
    observations = _observations(env.observation_space)
    return EnvironmentFacts(
        name,
        actions,
        key_texts(env, actions, int(np.ravel(getattr(env.action_space, "start", 0))[0])),
        observations,
        (rows, columns),
        observations.kind == "image" and shrink == 1 and np.array_equal(observation, picture),
        min(_pace(env), 1000.0),
        min(env.spec.max_episode_steps or MAX_TICKS, 1_000_000),
        None if env.spec.reward_threshold is None else float(env.spec.reward_threshold),
    )


def action_values(space: Any, name: str) -> list[Any]:
    """What `step` takes for each action."""
    if isinstance(space, spaces.Discrete):
        sizes = np.array(space.n)
    elif isinstance(space, spaces.MultiDiscrete | spaces.MultiBinary):
        sizes = space.nvec if isinstance(space, spaces.MultiDiscrete) else np.full(space.shape, 2)
    else:
        kind = "a continuous action space" if isinstance(space, spaces.Box) else "another kind of action space"
        raise RollscopeError(f"Rollscope plays only discrete actions, and {name} has {kind}: {str(space)[:200]}.")
    if (count := math.prod(sizes.ravel().tolist())) > (limit := MAX_ACTIONS - len(ACTIONS)):
        raise RollscopeError(f"{name} has {count:,} actions, and the limit is {limit}.")
    if isinstance(space, spaces.Discrete):
        return [int(space.start) + number for number in range(count)]
    start = getattr(space, "start", 0)
    return [(np.reshape(each, sizes.shape) + start).astype(space.dtype) for each in np.ndindex(*sizes.ravel())]


def flattened(space: Any, observation: Any) -> np.ndarray:
    """An observation of a compound space as one vector. Parts with no fixed size, such as text, are left out."""
    if isinstance(space, spaces.Dict):
        parts = [spaces.flatten(part, observation[key]) for key, part in _usable_parts(space).items()]
        return np.concatenate([np.zeros(0), *parts])  # pyright: ignore[reportCallIssue, reportArgumentType]
    return np.asarray(spaces.flatten(space, observation)) if _is_usable(space) else np.zeros(0)


def as_picture(rendered: Any, size: tuple[int, int] | None = None) -> np.ndarray:
    """uint8 [rows, columns, 3], from what `render` gave. Floats run from 0 to 1."""
    picture = np.asarray(rendered)
    if picture.dtype.kind not in "buif" or not picture.size or picture.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ValueError(f"render() gave {type(rendered).__name__}, which is not an RGB array")
    if picture.dtype != np.uint8:
        scale = 255 if picture.dtype.kind in "bf" and picture.max() <= 1 else 1
        picture = (picture * scale).clip(0, 255).round().astype(np.uint8)
    picture = np.atleast_3d(picture)
    picture = picture.repeat(3, axis=2) if picture.shape[2] == 1 else picture[..., :3]
    if size and picture.shape[:2] != size:
        return np.asarray(Image.fromarray(picture).resize((size[1], size[0]), Image.Resampling.BOX))
    return picture


def _first_picture(env: Any, name: str) -> np.ndarray:
    try:
        rendered = env.render()
    except NotImplementedError:
        raise _no_pictures(name) from None
    except gymnasium.error.DependencyNotInstalled as error:
        raise RollscopeError(f"{name} cannot be drawn. {error}") from None
    if np.ndim(rendered) < 2:
        raise _no_pictures(name)
    return as_picture(rendered)


def _observations(space: Any) -> Observations:
    if isinstance(space, spaces.Discrete):
        return Observations((), "int64", (float(space.start),), (float(space.start + space.n - 1),))
    if isinstance(space, spaces.Dict):
        space = spaces.Dict(list(_usable_parts(space).items()))
    if not isinstance(space, spaces.Box):
        is_usable = _is_usable(space) and spaces.flatdim(space)
        space = spaces.flatten_space(space) if is_usable else spaces.Box(0, 1, (0,))
    assert isinstance(space, spaces.Box)
    low, high = (bound.ravel().astype(float).clip(-UNBOUNDED, UNBOUNDED) for bound in (space.low, space.high))
    if not 0 < len(low) <= _MOST_BOUNDS or not (np.ptp(low) or np.ptp(high)):
        low, high = np.array([low.min(initial=UNBOUNDED)]), np.array([high.max(initial=-UNBOUNDED)])
    return Observations(space.shape, np.dtype(space.dtype).name, tuple(low.tolist()), tuple(high.tolist()))


def _usable_parts(space: spaces.Dict) -> dict[str, Any]:
    return {key: part for key, part in space.spaces.items() if _is_usable(part)}


def _is_usable(space: Any) -> bool:
    with contextlib.suppress(NotImplementedError):
        return space.is_np_flattenable and not isinstance(space, spaces.Text)
    return False


def _pace(env: Any) -> float:
    """An Atari environment's `render_fps` takes no account of the frames that it skips."""
    if type(env.unwrapped).__name__ == "AtariEnv":
        return _ATARI_FRAMES_PER_SECOND / float(np.mean(env.spec.kwargs.get("frameskip", 4)))
    return float(env.metadata.get("render_fps") or _TICKS_PER_SECOND)


def _import(module: str, name: str) -> None:
    try:
        importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise _missing(error, name) from None


def _missing(error: ModuleNotFoundError, name: str) -> RollscopeError:
    module = error.name or ""
    if module in _PACKAGES:
        return RollscopeError(f"{name} needs a package that is not installed. Run: pip install {_PACKAGES[module]}")
    return RollscopeError(f"{name} needs the module '{module}', which is neither installed nor in {Path.cwd()}.")


def _no_pictures(name: str) -> RollscopeError:
    return RollscopeError(
        f"{name} cannot be shown. It must take render_mode='rgb_array', and its render() must then return the picture."
    )
