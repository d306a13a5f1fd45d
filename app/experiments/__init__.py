"""Many games, played side by side and compared. Nothing here knows Qt.

A `Request` is what the user typed. `prepare` turns it into an `Experiment`, which holds every game and file that it
needs. `run` plays its episodes on a `Pool` into a folder of results, and `report.write_report` sums that up.
"""

from .experiment import Experiment, prepare
from .pools import LocalPool, Pool
from .request import ControllerChoice, Request, parse_choice, read_request
from .results import ExperimentResults
from .running import run

__all__ = [
    "ControllerChoice",
    "Experiment",
    "ExperimentResults",
    "LocalPool",
    "Pool",
    "Request",
    "parse_choice",
    "prepare",
    "read_request",
    "run",
]
