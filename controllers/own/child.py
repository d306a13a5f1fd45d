"""The program that an agent runs in. `process.py` is the other side."""

import base64
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from ...engine import Game, load_source
from ...engine.capabilities import MODEL, SPRITES
from ...engine.recording.packing import pack
from ..child_process import Parent
from .answers import AgentMistake
from .hosting import HostedAgent
from .process import OUR_FILES

MAX_PACKED_BYTES = 1_000_000
_MAX_TEXT = 20_000


class AgentServer:
    game: Game
    agent: HostedAgent

    def answer(self, message: dict[str, Any]) -> dict[str, Any]:
        if message["task"] == "open":
            self.game = load_source(message["source"])
            _load_kernels(self.game)
            return {}
        if message["task"] == "load":
            _prepare_workers(message.get("file"))
            self.agent = HostedAgent(self.game, message)
            return {}
        if message["task"] == "ready":
            return {}
        decision = self.agent.move(self.game.restore(message["state"]), message)
        if len(packed := pack(decision)) > MAX_PACKED_BYTES:
            raise AgentMistake(f"returned a decision of {len(packed):,} bytes, and the limit is {MAX_PACKED_BYTES:,}.")
        return {"action": decision.action, "decision": base64.b64encode(packed).decode()}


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
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # as in `HostedAgent`
    # Workers are killed with the agent, so multiprocessing's resource tracker has to free their semaphores.
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, [os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"]))
    if file:
        os.environ["ROLLSCOPE_AGENT_FILE"] = file
        sys.path.append(str(Path(__file__).with_name("importable")))


def _load_kernels(game: Game) -> None:
    """So that the agent's first move is not charged for it."""
    state = game.start().fork(0)
    state.step("NIL")
    if SPRITES in game.capabilities:
        state.observe()
    if MODEL in game.capabilities:
        _ = state.grid(), state.resources, state.fingerprint()


def _report(error: BaseException) -> dict[str, str]:
    if isinstance(error, AgentMistake):
        return {"error": str(error)[:_MAX_TEXT], "traceback": error.place}
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(OUR_FILES):
        frames = frames.tb_next
    details = traceback.TracebackException(type(error), error, frames)
    summary = f"{type(error).__name__}: {details}".partition("\n")[0].removesuffix(": ")[:300]
    return {"error": f"raised {summary}", "traceback": "".join(details.format())[-_MAX_TEXT:]}
