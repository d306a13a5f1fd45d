"""The leaderboard as a web page, and for each submission a folder that can be sent to its author.

That folder names no other student.
"""

import contextlib
import hashlib
import html
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...engine import RollscopeError
from ...engine.recording import SUFFIX, save_recording
from ..problems import counted
from .documents import TextTable, html_page, number, printable, with_interval
from .episodes import Outcome
from .leaderboard import LeaderboardRow, leaderboard_table
from .outputs import write_text
from .results import CRASH, WIN, ExperimentResults
from .summary import Summary

LEADERBOARD_PAGE, STUDENTS, PAGE, WORST_GAME = "leaderboard.html", "students", "index.html", f"worst-game{SUFFIX}"
MOST_ERRORS = 10  # different ones, on a page
LONGEST_FOLDER_NAME = 40


def write_pages(
    results: ExperimentResults,
    summary: Summary,
    standings: Sequence[LeaderboardRow],
    lead: str,
    cross_table: TextTable | None,
) -> None:
    links = {}
    for standing in standings:
        column = summary.controllers.index(standing.controller)
        if results.experiment.entrants[column].is_submission:
            folder = Path(STUDENTS, folder_name(standing.controller))
            (results.folder / folder).mkdir(parents=True, exist_ok=True)
            parts = [
                _paragraph(_describe(standing, len(standings))),
                _games_table(summary, column).as_html(),
                *_errors(results, column),
                *_worst_game(results, column, results.folder / folder),
            ]
            write_text(results.folder / folder / PAGE, html_page(standing.controller, parts))
            links[standing.controller] = (folder / PAGE).as_posix()
    tables = [table.as_html(links) for table in (leaderboard_table(standings), cross_table) if table]
    write_text(results.folder / LEADERBOARD_PAGE, html_page("Leaderboard", [_paragraph(lead), *tables]))


def folder_name(label: str) -> str:
    """Letters, digits and dashes. The digest keeps it apart from every other label's, and from Windows' own names."""
    words = re.findall(r"\w+", unicodedata.normalize("NFC", label.removesuffix(".py")))
    digest = hashlib.sha256(label.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{'-'.join(words)[:LONGEST_FOLDER_NAME] or 'agent'}-{digest}"


def worst_episode(results: ExperimentResults, column: int) -> int | None:
    """A crash before a loss before a win, and then the score that is furthest below the others' on that level.

    An episode without a move has nothing to replay.
    """
    cube = results.cube
    scores = np.ma.masked_array(cube["score"], (cube["status"] == 0) | np.isnan(cube["score"]))
    spread = np.maximum(scores.std(axis=(0, 2)).filled(0), 1e-9)
    standard = ((scores[:, :, column] - scores.mean(axis=(0, 2))) / spread).filled(0).ravel()
    own = cube[:, :, column].ravel()
    kind = np.where(own["status"] >= CRASH, 0, np.where(own["status"] == WIN, 2, 1))
    order = np.lexsort((standard, kind))
    playable = order[own["ticks"][order] > 0]
    return int(playable[0]) * cube.shape[2] + column if len(playable) else None


def _describe(standing: LeaderboardRow, field_size: int) -> str:
    crashes = f", and did not finish {standing.crashes:,}" if standing.crashes else ""
    games = counted(standing.games, "game")
    rating = f", with a rating of {with_interval(standing.rating, 1, 0)}" if standing.rating else ""
    return f"Rank {standing.rank:,} of {field_size:,}{rating}. Your agent won {standing.wins:,} of {games}{crashes}."


def _games_table(summary: Summary, column: int) -> TextTable:
    rows = []
    for game, cells in summary.cells.items():
        own, scores = cells[column], [cell.score for cell in cells if not math.isnan(cell.score)]
        counts = (f"{count:,}" for count in (own.wins, own.episodes, own.crashes + own.disqualified, own.overruns))
        others = (np.median(scores), max(scores)) if scores else (math.nan, math.nan)
        rows.append((game, *counts, number(own.score), *(number(float(score)) for score in others)))
    header = ("Game", "Wins", "Games", "Crashes", "Late moves", "Your score", "Median score", "Best score")
    return TextTable("Games", header, rows, 1, "Scores are means. The median and the best are over all the agents.")


def _errors(results: ExperimentResults, column: int) -> Iterator[str]:
    numbers = np.arange(column, results.experiment.size, len(results.experiment.entrants))
    alike: dict[str, list[Outcome]] = {}
    for outcome in results.outcomes(numbers[results.figures["status"][numbers] >= CRASH]):
        alike.setdefault(re.sub(r"[0-9.]+", "", outcome.error), []).append(outcome)
    yield "<h2>Errors</h2>"
    if not alike:
        yield _paragraph("There were none.")
    for first, *others in list(alike.values())[:MOST_ERRORS]:
        where = f"at tick {first.ticks:,} of {_place(results, first.episode)}"
        yield _paragraph(f"In {counted(1 + len(others), 'game')}, first {where}:")
        lines = f"{first.error}\n\n{first.traceback}".strip().splitlines()
        yield "<pre>" + html.escape("\n".join(map(printable, lines))) + "</pre>"
    if len(alike) > MOST_ERRORS:
        yield _paragraph(f"There were also {counted(len(alike) - MOST_ERRORS, 'other error')}.")


def _worst_game(results: ExperimentResults, column: int, folder: Path) -> Iterator[str]:
    yield "<h2>Your worst game</h2>"
    if (episode := worst_episode(results, column)) is None:
        with contextlib.suppress(OSError):
            (folder / WORST_GAME).unlink()  # of an earlier submission
        yield _paragraph("There is nothing to replay, since your agent never made a move.")
        return
    outcome = results.outcome(episode)
    ending = (
        "It was not finished" if outcome.score is None else f"It was a {outcome.status} with {outcome.score:,} points"
    )
    yield _paragraph(f"That was {_place(results, episode)}. {ending}, after {counted(outcome.ticks, 'tick')}.")
    try:
        save_recording(results.recording(episode, hide_classmate=True).snapshot(), folder / WORST_GAME)
    except RollscopeError as error:
        yield _paragraph(f"It has no replay. {error}")
        return
    yield f'<p>Open <a href="{WORST_GAME}" download>{WORST_GAME}</a> in Rollscope:</p>'
    yield f"<pre>rollscope replay {WORST_GAME}</pre>"
    yield _paragraph("Rewind to before things went wrong, and load your agent there to see what it thinks.")


def _place(results: ExperimentResults, episode: int) -> str:
    level, _, _, seed = results.experiment.episode(episode)
    side = f", as player {results.experiment.schedule.fixture(episode).player}" * (results.experiment.players > 1)
    return f"{level.game}, level {level.source.level}, seed {seed}{side}"


def _paragraph(text: str) -> str:
    return f"<p>{html.escape(printable(text))}</p>"
