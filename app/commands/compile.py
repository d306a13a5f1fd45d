"""Compile the kernels into the cache. This otherwise happens once, when they are first needed."""

import argparse
from collections.abc import Iterable

from rich.console import Console
from rich.progress import Progress

from .. import warmup


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(arguments: argparse.Namespace) -> int:
    compile_with_progress()
    return 0


def compile_with_progress(only_imported: bool = False) -> None:
    """For commands without a window: compile whatever is missing, with a bar on the standard error.

    A command that has imported all the agents that it runs starts sooner with `only_imported`.
    """
    if waiting := warmup.missing_of_imported() if only_imported else warmup.missing():
        show_progress("Compiling, once", warmup.compile_on_spare_cores(waiting))


def show_progress(title: str, shares: Iterable[float], transient: bool = False) -> None:
    """Run work that yields its share done, with a bar on the standard error."""
    with Progress(console=Console(stderr=True), transient=transient) as progress:
        task = progress.add_task(title, total=1.0)
        for share in shares:
            progress.update(task, completed=share)
