"""What the commands that run experiments share: their workers, progress bar and printed tables."""

import argparse
import contextlib
import io
import sys
import time
from collections.abc import Generator, Iterable, Iterator

import rich.progress
from rich.console import Console
from rich.text import Text

from . import cluster
from .documents import Table, printable
from .pace import Progress
from .pools import Pool

LOG_EVERY_S = 30.0  # where the output is a file, and a bar cannot be redrawn
PIPE_WIDTH = 400


@contextlib.contextmanager
def open_pool(arguments: argparse.Namespace) -> Iterator[Pool]:
    with cluster.open_pool(arguments.jobs, arguments.scheduler) as pool:
        if arguments.scheduler and not pool.describe()["workers"]:
            tell(f"The scheduler has no workers yet. Start one with: dask worker {arguments.scheduler}")
        yield pool


def follow(work: Generator[Progress, None, None]) -> None:
    """Run `work` to its end, with its progress on the standard error."""
    console = Console(stderr=True)
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TextColumn("{task.completed:,} of {task.total:,}  {task.fields[left]}"),
    )
    bar = rich.progress.Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=4)
    tasks: dict[str, rich.progress.TaskID] = {}
    logged = time.monotonic()
    try:
        with bar, contextlib.closing(work):
            for now in work:
                if now.stage not in tasks:
                    tasks[now.stage] = bar.add_task(now.stage, total=now.total, left="")
                bar.update(tasks[now.stage], completed=now.done, left=now.time_left)
                if bar.disable and time.monotonic() - logged > LOG_EVERY_S:
                    tell(f"{now.stage}: {now.done:,} of {now.total:,}. {now.time_left}")
                    logged = time.monotonic()
    except KeyboardInterrupt:
        tell("Stopped. All that has finished is saved, and the same command resumes.")
        raise


def show(lead: str, tables: Iterable[Table]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an old code page may lack a letter of a name
    console = Console()
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    console.print(Text(printable(lead)), end="\n\n", soft_wrap=True)
    for table in tables:
        console.print(table.for_terminal() if table.rows else Text(f"{table.title}: none.", "bold"))
        if table.note:
            console.print(Text(printable(table.note), "dim"), end="\n\n", soft_wrap=True)


def tell(message: str) -> None:
    Console(stderr=True).print(Text("\n".join(map(printable, message.splitlines()))), soft_wrap=True)
