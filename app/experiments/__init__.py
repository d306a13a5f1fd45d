"""Many games, played side by side and compared. Nothing here knows Qt.

A `Request` is what the user typed. `prepare` turns it into an `Experiment`, which holds every game and file that it
needs. `run` plays its episodes on a `Pool` into a folder of results, and `report.write_report` sums that up.
`evaluate` does all of this in one call.
"""

from ..controller_choices import ControllerChoice, parse_choice
from .experiment import Experiment, prepare
from .library import Results, evaluate, open_results
from .pools import LocalPool, Pool
from .request import Request, read_request
from .results import ExperimentResults
from .running import run

__all__ = [
    "ControllerChoice",
    "Experiment",
    "ExperimentResults",
    "LocalPool",
    "Pool",
    "Request",
    "Results",
    "evaluate",
    "open_results",
    "parse_choice",
    "prepare",
    "read_request",
    "run",
]
