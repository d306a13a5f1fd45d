"""The program that an agent runs in. `process.py` describes the conversation."""

import base64
import faulthandler
import json
import os
import sys
import traceback
from pathlib import Path
from typing import IO, Any

from ...engine import Game, GameSource, load_source
from ...engine.recording.packing import pack
from .answers import Nonsense
from .hosting import Hosted
from .process_tree import kill_descendants

MAX_PACKED_BYTES = 1_000_000
_MAX_TEXT = 20_000


class Child:
    game: Game
    agent: Hosted

    def answer(self, message: dict[str, Any]) -> dict[str, Any]:
        if message["task"] == "open":
            self.game = load_source(GameSource(**message["source"]))
            _load_kernels(self.game)
            return {}
        if message["task"] == "load":
            _prepare_workers(message.get("file"))
            self.agent = Hosted(self.game, message)
            return {}
        if message["task"] == "ready":
            return {}
        decision = self.agent.move(self.game.restore(base64.b64decode(message["state"])), message)
        if len(packed := pack(decision)) > MAX_PACKED_BYTES:
            raise Nonsense(f"returned a decision of {len(packed):,} bytes, and the limit is {MAX_PACKED_BYTES:,}.")
        return {"action": decision.action, "decision": base64.b64encode(packed).decode()}


def main() -> None:
    requests, replies = _take_pipes()
    faulthandler.enable(replies, all_threads=False)
    try:
        _serve(requests, replies)
    finally:  # the parent has gone
        kill_descendants(os.getpid())
        os._exit(0)


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """No other thread waits on the pipe: on Windows that can hang the loading of a library."""
    child = Child()
    for line in requests:
        message = json.loads(line)
        faulthandler.dump_traceback_later(message["limit_s"], exit=True, file=replies)
        try:
            reply = child.answer(message)
        except BaseException as error:
            reply = _report(error)
        faulthandler.cancel_dump_traceback_later()
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the conversation out of the agent's way: it reads nothing, and its prints go to the standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)
    sys.stdout = os.fdopen(1, "w", buffering=1, errors="backslashreplace", closefd=False)
    if sys.platform != "win32":  # a forked worker must neither hold the pipe open nor report its own crash down it
        os.register_at_fork(after_in_child=lambda: os.dup2(1, replies.fileno(), inheritable=False))
    return requests, replies


def _prepare_workers(file: str | None) -> None:
    """Set what the agent's own Python processes inherit."""
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # as in `Hosted`
    # Workers are killed with the agent, so multiprocessing's resource tracker has to free their semaphores.
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, [os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"]))
    if file:
        os.environ["ROLLSCOPE_AGENT_FILE"] = file
        sys.path.append(str(Path(__file__).with_name("importable")))


def _load_kernels(game: Game) -> None:
    """So that the agent's first move is not charged for it."""
    state = game.start().fork(0)
    state.step("NIL")
    _ = state.observe(), state.grid(), state.resources, state.fingerprint()


def _report(error: BaseException) -> dict[str, str]:
    if isinstance(error, Nonsense):
        return {"error": str(error)[:_MAX_TEXT], "traceback": error.place}
    frames, ours = error.__traceback__, (str(Path(__file__).parent), "<frozen ")
    while frames and frames.tb_frame.f_code.co_filename.startswith(ours):
        frames = frames.tb_next
    details = traceback.TracebackException(type(error), error, frames)
    summary = f"{type(error).__name__}: {details}".partition("\n")[0].removesuffix(": ")[:300]
    return {"error": f"raised {summary}", "traceback": "".join(details.format())[-_MAX_TEXT:]}
