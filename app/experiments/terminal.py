"""What the commands that run experiments share: their workers, progress bar and printed tables."""

import argparse
import contextlib
import io
import sys
import time
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path

import rich.progress
from rich.console import Console
from rich.text import Text

from . import cluster, outputs
from .documents import TextTable, printable
from .pace import StageProgress
from .pools import Pool

LOG_EVERY_S = 30.0  # where the output is a file, and a bar cannot be redrawn
PIPE_WIDTH = 400
UNATTENDED_WAIT_S = 10.0  # for a file to be closed, where nobody may be reading


@contextlib.contextmanager
def open_pool(arguments: argparse.Namespace) -> Iterator[Pool]:
    with cluster.open_pool(arguments.jobs, arguments.scheduler) as pool:
        if arguments.scheduler and not pool.describe()["workers"]:
            tell(f"The scheduler has no workers yet. Start one with: dask worker {arguments.scheduler}")
        yield pool


def follow(work: Generator[StageProgress, None, None], folder: Path) -> None:
    """Run `work` to its end, with its progress and any file of `folder` to close on the standard error."""
    console = Console(stderr=True)
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TextColumn("{task.completed:,} of {task.total:,}  {task.fields[left]}"),
    )
    bar = rich.progress.Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=4)
    tasks: dict[str, rich.progress.TaskID] = {}
    logged, told = time.perf_counter(), ""
    try:
        with bar, contextlib.closing(work):
            for now in work:
                if now.stage not in tasks:
                    tasks[now.stage] = bar.add_task(now.stage, total=now.total, left="")
                bar.update(tasks[now.stage], completed=now.done, left=now.time_left)
                if (notice := outputs.notice(folder)) != told and (told := notice):
                    console.print(Text(printable(f"{notice} The run goes on.")), soft_wrap=True)
                if bar.disable and time.perf_counter() - logged > LOG_EVERY_S:
                    tell(f"{now.stage}: {now.done:,} of {now.total:,}. {now.time_left}")
                    logged = time.perf_counter()
    except KeyboardInterrupt:
        tell("Stopped. All that has finished is saved, and the same command resumes.")
        raise


def finish_writing(folder: Path) -> None:
    """Wait for the files of `folder` that are in use: at a terminal, for as long as it takes."""
    if not outputs.waiting(folder):
        return
    is_attended = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    tell(f"{outputs.notice(folder)} Waiting for that{'; Ctrl-C gives up' if is_attended else ''}.")
    deadline = time.perf_counter() + UNATTENDED_WAIT_S
    try:
        outputs.retry(folder)
        while outputs.waiting(folder) and (is_attended or time.perf_counter() < deadline):
            time.sleep(0.2)
            outputs.retry(folder)
    finally:
        notice = outputs.notice(folder)
        tell(f"{notice} Then repeat the command, which plays nothing again." if notice else "All files are written.")


def show(lead: str, tables: Iterable[TextTable]) -> None:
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
