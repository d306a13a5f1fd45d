"""Writing episodes as NumPy's npz, or as a Minari data set. Either holds one episode's frames in memory at a time."""

import shutil
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.lib import format as npy

from ...engine import BUNDLED_GAMES, Game, RollscopeError, list_levels, load_game
from ...engine.files import saving
from .episodes import EpisodeOrigin, EpisodeSource, ReplayedEpisodes, ShownEpisode

NPZ_VERSION = 1
_STEP_ARRAYS = ("actions", "rewards", "terminations", "truncations")


def write_npz(source: EpisodeSource, path: Path) -> None:
    """docs/formats.md lists the arrays."""
    with saving(path) as temporary, zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        episodes = _write_observations(source, archive)
        arrays = {name: np.concatenate([getattr(each, name) for each in episodes]) for name in _STEP_ARRAYS}
        arrays["final_observations"] = np.concatenate([each.observations for each in episodes])
        arrays["episode_lengths"] = np.array([len(each.actions) for each in episodes])
        for field in EpisodeOrigin._fields:
            values = [getattr(each.origin, field) for each in episodes]
            arrays[f"episode_{field}s"] = np.array(values)
        arrays["action_names"] = np.array(source.actions)
        arrays["game"], arrays["version"] = np.array(source.levels[0].name), np.array(NPZ_VERSION)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                npy.write_array(file, array, allow_pickle=False)


def _write_observations(source: EpisodeSource, archive: zipfile.ZipFile) -> list[ShownEpisode]:
    """Those before each step. Returns the episodes, each with only its last observation."""
    shape, episodes = (source.steps, *(source.observation_space.shape or ())), []
    with archive.open("observations.npy", "w", force_zip64=True) as file:
        header = {"descr": npy.dtype_to_descr(source.observation_dtype), "fortran_order": False, "shape": shape}
        npy.write_array_header_1_0(file, header)
        for episode in source:
            file.write(episode.observations[:-1].reshape(-1).view(np.uint8).data)
            episodes.append(episode._replace(observations=episode.observations[-1:].copy()))
    return episodes


def write_minari(source: EpisodeSource, dataset_id: str) -> Path:
    """Add a data set to Minari's own folder, and return where it lies."""
    try:
        import h5py  # noqa: F401 - Minari would miss it only after making the data set's folder
        from minari.dataset.minari_dataset import parse_dataset_id
        from minari.storage import get_dataset_path
    except ImportError:
        raise RollscopeError('This needs Minari. Install it with: pip install "minari[hdf5]"') from None
    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):
        raise RollscopeError(f"'{dataset_id}' is not a Minari id. One looks like zelda/planner-v0.") from None
    folder = get_dataset_path(dataset_id)
    if folder.exists():
        raise RollscopeError(f"The data set {dataset_id} already exists, in {folder}. Give the id a higher version.")
    try:
        _create_dataset(source, dataset_id)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder


def _create_dataset(source: EpisodeSource, dataset_id: str) -> None:
    import minari
    from minari.data_collector import EpisodeBuffer

    env, origins = _registered_env(source), []

    def buffers() -> Iterator[EpisodeBuffer]:
        for episode in source:
            origins.append(episode.origin._asdict())
            arrays: dict[str, Any] = {name: getattr(episode, name) for name in ("observations", *_STEP_ARRAYS)}
            if episode.observations.dtype.kind == "U":
                arrays["observations"] = episode.observations.tolist()
            options = {"level": episode.origin.level, "game_seed": episode.origin.game_seed}
            yield EpisodeBuffer(options=options if env and not episode.origin.first_tick else None, **arrays)

    episodes: Any = buffers()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"`?\w+`? is (set to )?None")  # it asks for an author, an address and a link
        dataset = minari.create_dataset_from_buffers(
            dataset_id,
            episodes,
            env=env,
            observation_space=source.observation_space,
            action_space=gymnasium.spaces.Discrete(len(source.actions)),
            algorithm_name=", ".join(source.players),
            description=f"Demonstrations of {source.levels[0].name}. Actions: {', '.join(source.actions)}.",
            jpeg_encoding=False,  # which would change the frames
        )
    dataset.storage.update_episode_metadata(origins)


def _registered_env(source: EpisodeSource) -> gymnasium.Env[Any, Any] | None:
    """The same environment by its id, for Minari to make again. Only the bundled games and levels have one."""
    if not isinstance(source, ReplayedEpisodes) or not all(map(_is_bundled, source.levels)):
        return None
    levels = [int(game.level) for game in source.levels]
    level = levels if len(levels) > 1 else levels[0]
    return gymnasium.make(f"rollscope/{source.levels[0].name}-v0", level=level, **source.options)


def _is_bundled(game: Game) -> bool:
    is_listed = game.name in BUNDLED_GAMES and game.level in map(str, list_levels(game.name))
    return is_listed and load_game(game.name, game.level).level_identity == game.level_identity
