"""The program that an agent runs in. `process.py` is the other side."""

import base64
import contextlib
import functools
import importlib
import json
import os
import pkgutil
import sys
import traceback
from pathlib import Path
from typing import Any

from ...engine import BUNDLED_GAMES, Game, GameSource, RollscopeError, load_source
from ...engine.capabilities import MODEL, SPRITES
from ...engine.child_process import Parent
from ...engine.iteration import pack_iteration
from ...engine.kernels import Entry, KernelError, faults
from ...engine.metering import TickMeter
from ...engine.recording.packing import pack
from ...engine.vgdl import VgdlGame
from .answers import AgentMistake, OverBudget
from .hosting import HostedAgent
from .loading import find_class, run_file
from .process import ANCESTORS, OUR_FILES, own_stack
from .randomness import seed_generators

MAX_PACKED_BYTES = 1_000_000
_MAX_TEXT = 20_000


class AgentServer:
    game: Game
    agent: HostedAgent

    def answer(self, message: dict[str, Any]) -> dict[str, Any]:
        if message["task"] == "open":
            _import(message["modules"])
            self.game = _open_game(message["source"])
        elif message["task"] == "load":
            self._load(message)
        elif message["task"] != "ready":
            self.agent.configure(message["settings"], message["explain"])
            return self._move(message) if message["task"] == "move" else self._trace(message)
        return {}

    def _load(self, message: dict[str, Any]) -> None:
        _prepare_workers(message["file"])
        os.environ[ANCESTORS] = message["ancestors"]
        if message["is_silent"]:
            for stream in (1, 2):
                os.dup2(0, stream)  # which is the null device
        sys.dont_write_bytecode = True  # a cached file would hide an edit made within the same second
        importlib.invalidate_caches()
        TickMeter.everywhere = TickMeter()
        seed_generators(message["seed"])
        if message["entry_point"]:
            kind = pkgutil.resolve_name(message["entry_point"])
        else:
            kind = find_class(run_file(Path(message["file"]), message["code"]))
        self.agent = HostedAgent(kind, self.game, message["seed"], message["settings"])
        self.agent.compile_kernels()

    def _move(self, message: dict[str, Any]) -> dict[str, Any]:
        decision = self.agent.move(self.game.restore(message["state"]), message["effort"])
        if len(packed := pack(decision)) > MAX_PACKED_BYTES:
            raise AgentMistake(f"returned a decision of {len(packed):,} bytes, and the limit is {MAX_PACKED_BYTES:,}.")
        return {"action": decision.action, "decision": base64.b64encode(packed).decode()}

    def _trace(self, message: dict[str, Any]) -> dict[str, Any]:
        try:
            iteration = self.agent.trace_iteration(self.game.restore(message["state"]), message["number"])
        except RollscopeError as refusal:
            return {"refusal": str(refusal)[:_MAX_TEXT]}
        return {"iteration": base64.b64encode(pack_iteration(iteration)).decode()}


def prepare(opening: dict[str, Any]) -> None:
    """What a template does before it forks. It runs no user's code, so an installed game is left to the child."""
    _import(opening["modules"])
    if (source := opening["source"]).kind == VgdlGame.kind or source.name in BUNDLED_GAMES:
        _open_game(source)


def _import(modules: list[str]) -> None:
    known = len(Entry.registered)
    for module in modules:
        with contextlib.suppress(Exception):  # it may be a class, or missing, which the agent's own import will say
            importlib.import_module(module)
    for entry in Entry.registered[known:]:
        if entry.is_cached():
            entry.load()


@functools.lru_cache(maxsize=64)
def _open_game(source: GameSource) -> Game:
    game = load_source(source)
    if not game.is_external:
        _load_kernels(game)
    return game


def answer_requests(parent: Parent) -> None:
    server = AgentServer()
    for message in parent.messages():
        with parent.time_limit(message["limit_s"]):
            try:
                reply = server.answer(message)
            except BaseException as error:
                reply = _report(error)
        parent.send(json.dumps(reply).encode())


def _prepare_workers(file: str | None) -> None:
    """Set what the agent's own Python processes inherit."""
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # as for the agent itself
    # Workers are killed with the agent, so multiprocessing's resource tracker has to free their semaphores.
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, [os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"]))
    if file:
        os.environ["ROLLSCOPE_AGENT_FILE"] = file
        sys.path.append(str(Path(__file__).with_name("importable")))


def _load_kernels(game: Game) -> None:
    """So that the agent's first move is not charged for it."""
    state = game.start().fork(0)
    state.step("NIL")
    if game.players > 1:
        state.side(1).side(0).step(("NIL",) * game.players)
    if SPRITES in game.capabilities:
        _ = state.observe(), state.nearest(), state.sprite_array()
    if MODEL in game.capabilities:
        _ = state.grid(), state.resources, state.fingerprint(), state.simulate([[]], 0)


def _report(error: BaseException) -> dict[str, Any]:
    error = faults.explain(error)
    if isinstance(error, AgentMistake):
        return {"error": str(error)[:_MAX_TEXT], "traceback": error.place, "over_budget": isinstance(error, OverBudget)}
    if isinstance(error, KernelError):
        place = own_stack([traceback.FrameSummary(error.file, error.line, "compiled code")])
        return {"error": "cannot be compiled. " + str(error).partition("\n")[0][:_MAX_TEXT], "traceback": place}
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(OUR_FILES):
        frames = frames.tb_next
    details = traceback.TracebackException(type(error), error, frames)
    summary = f"{type(error).__name__}: {details}".partition("\n")[0].removesuffix(": ")[:300]
    return {"error": f"raised {summary}", "traceback": "".join(details.format())[-_MAX_TEXT:]}
