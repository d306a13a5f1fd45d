"""What the banner says about the game in the Play tab, and when that is no longer true."""

from ....engine import Game
from ...first_tick import instant_ending
from ...problems import counted
from ...session import Phase, Snapshot
from ..tab_page import TabPage
from ..widgets.banner import Banner


def show_notices(banner: Banner, tab: TabPage, before: Snapshot, now: Snapshot) -> None:
    if _has_moved_on(before, now):
        banner.dismiss_error(tab)
    if now.game is not None and now.game is not before.game:
        banner.dismiss_from(tab)
        _warn_of_game(banner, tab, now.game)
    notice = now.state and now.state.notice
    if notice != (before.state and before.state.notice):
        if notice:
            banner.report(notice, "warning", source=tab)
        elif before.state and banner.text == before.state.notice:
            banner.dismiss()
    if now.problem is not None and now.problem is not before.problem:
        banner.report(now.problem, source=tab)


def _has_moved_on(before: Snapshot, now: Snapshot) -> bool:
    """Whether the user has since done something that worked, so that an earlier error is out of date."""
    if not (before.history and now.history):
        return False
    has_restarted = now.history.seed != before.history.seed or _moves(now) < _moves(before)
    has_resumed = before.phase is Phase.PAUSED and (now.phase is not Phase.PAUSED or _moves(now) > _moves(before))
    was_configured = before.settings is not None and now.settings not in (None, before.settings)
    was_switched = now.controllers != before.controllers
    return now.game is not before.game or has_restarted or has_resumed or was_configured or was_switched


def _moves(snapshot: Snapshot) -> int:
    return sum(branch.ticks for branch in snapshot.history.branches) if snapshot.history else 0


def _warn_of_game(banner: Banner, tab: TabPage, game: Game) -> None:
    warnings = list(map(str, game.warnings))
    if ending := instant_ending(game):
        banner.report("\n".join([ending.message, *warnings]), "warning", source=tab, folded=True)
    elif warnings:
        headline = f"{game.name} has {counted(len(warnings), 'warning')}, and plays as it does in GVGAI."
        banner.report("\n".join([headline, *warnings]), "warning", source=tab, folded=len(warnings) > 2)
