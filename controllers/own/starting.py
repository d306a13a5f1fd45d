"""Starting an agent's process quickly. Each is new, so nothing that an earlier agent learned or changed is in it.

On Linux it is forked from a template. Elsewhere a spare is started while the last one plays.
"""

import os
import sys
import threading
from collections.abc import Callable, Hashable, Mapping, Set
from typing import Any, TypeVar

from ...engine.child_process import ChildProcess
from .. import forking
from .libraries import SLOW
from .process import AgentProcess

MAX_WAITING = 4  # templates or spares: one for each set of slow libraries that agents have imported lately
OPENING_TIMEOUT_S = 900.0  # for our own start, which may have to compile the kernels
UNWATCHED_VARIABLES: Set[str] = frozenset()  # a change to any other environment variable ends the waiting processes

_SERVE, _PREPARE = f"{__package__}.child:answer_requests", f"{__package__}.child:prepare"
_ENVIRONMENT = {"PYTHONHASHSEED": "0"}  # so that an agent that loops over a set plays alike for a seed

T = TypeVar("T")


class ProcessSource:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._surroundings: Hashable = None
        self._templates: dict[Hashable, forking.Template] = {}
        self._spares: dict[Hashable, AgentProcess | None] = {}

    def start(self, opening: Mapping[str, Any]) -> AgentProcess:
        """A process that has been asked to open this game and to import these modules."""
        libraries = SLOW.intersection(name.partition(".")[0] for name in opening["modules"])
        with self._lock:
            self._drop_outdated()
            process = self._fork(libraries) if forking.CAN_FORK else self._take_spare(libraries, opening)
        process.submit("open", dict(opening), OPENING_TIMEOUT_S)
        return process

    def close(self) -> None:
        """End the processes that are waiting. They end by themselves with this one."""
        _trim(self._templates, 0, forking.Template.close)
        _trim(self._spares, 0, _stop)

    def _drop_outdated(self) -> None:
        variables = frozenset(item for item in os.environ.items() if item[0] not in UNWATCHED_VARIABLES)
        surroundings = (os.getcwd(), tuple(sys.path), variables)  # noqa: PTH109 - it is only compared
        if surroundings != self._surroundings:
            self._surroundings = surroundings
            self.close()

    def _fork(self, libraries: Hashable) -> AgentProcess:
        template = self._templates.pop(libraries, None)
        if template and not template.is_alive:
            template = template.close()
        template = self._templates[libraries] = template or forking.Template(_SERVE, _PREPARE, _ENVIRONMENT)
        _trim(self._templates, MAX_WAITING, forking.Template.close)
        return AgentProcess(forking.ForkedChild(template))

    def _take_spare(self, libraries: Hashable, opening: Mapping[str, Any]) -> AgentProcess:
        """The first agent leaves no spare, since it is often the only one."""
        is_first, spare = libraries not in self._spares, self._spares.pop(libraries, None)
        process = spare if spare and spare.is_usable else AgentProcess(ChildProcess(_SERVE, _ENVIRONMENT))
        spare = self._spares[libraries] = None if is_first else AgentProcess(ChildProcess(_SERVE, _ENVIRONMENT))
        if spare:
            spare.submit("open", dict(opening), OPENING_TIMEOUT_S)
        _trim(self._spares, MAX_WAITING, _stop)
        return process


def _trim(kept: dict[Hashable, T], size: int, end: Callable[[T], object]) -> None:
    while len(kept) > size:
        end(kept.pop(next(iter(kept))))


def _stop(spare: AgentProcess | None) -> None:
    if spare:
        spare.stop()


processes = ProcessSource()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=processes.__init__)  # a forked copy of this process starts its own
