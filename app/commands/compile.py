"""Compile the kernels into the cache. This otherwise happens once, when they are first needed."""

import argparse

from rich.console import Console
from rich.progress import Progress

from .. import warmup


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(arguments: argparse.Namespace) -> int:
    compile_with_progress()
    return 0


def compile_with_progress() -> None:
    """For commands without a window: compile whatever is missing, with a bar on the standard error."""
    if not warmup.missing():
        return
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Compiling, once", total=1.0)
        for share in warmup.compile_missing():
            progress.update(task, completed=share)
