from PySide6.QtCore import QPoint

from rollscope.app.gui.widgets.export import picture_of
from rollscope.app.review import Reviewer
from rollscope.engine import load_game
from rollscope.engine.recording import Recording
from support.processes import wait_for
from support.reviews import dead_end, played


def test_a_death_is_reviewed_and_tried_again(play):
    page, curves, view = play.tab.review, play.tab.timeline.curves, play.tab.game_card.view
    play.session.open(played(dead_end(), "RRRRRRR...."), play=False)
    play.until(lambda s: s.history and s.history.branch.ticks == 9)
    play.press("End", "G")
    play.until(lambda s: s.tick == 2 and not page.is_busy)
    assert page.isVisible() and curves.isVisible() and "1 blunder" in page.status.text()
    assert "Better: UP" in page.detail.text() and "Proved" in page.detail.text()
    x, y = page.finding.better.path[0]
    barb = view.point_of(x, y - 0.95 * view.state.game.block) * 2
    assert picture_of(view).pixelColor(barb).name() == "#5ff0c8"

    play.press("BracketRight")
    assert (play.tab.explain.moves, view.state.avatar.y) == (("UP",), view.state.game.block)

    play.press("Home", "M")
    assert play.tab.snapshot.tick == 2
    play.press("End")
    play.click(curves, QPoint(round(play.tab.timeline.strip.x_of(2)) + 5, 6))
    assert play.tab.snapshot.tick == 2

    play.session.configure("human", countdown_s=0)
    play.click(page.again)
    snapshot = play.until(lambda s: len(s.history.branches) == 2)
    assert (snapshot.history.branch.fork_tick, snapshot.person_plays, curves.isVisible()) == (2, True, False)
    play.session.switch_branch(0)
    play.until(lambda s: s.history.current == 0)
    assert curves.isVisible() and not page.is_busy


def test_a_review_stops_when_the_game_changes(play, monkeypatch):
    def finish_only_once_stopped(reviewer):
        reviewer.give_way = lambda: (reviewers.append(reviewer), wait_for(lambda: reviewer._is_stopped))
        return finish(reviewer)

    reviewers, finish = [], Reviewer.finish
    monkeypatch.setattr(Reviewer, "finish", finish_only_once_stopped)
    play.session.open(Recording.of_actions(load_game("boulderdash"), 0, [5] * 1500, "human"), play=False)
    play.until(lambda s: s.history and s.history.branch.ticks > 100)
    play.press("G")
    play.until(lambda s: reviewers)
    play.start("zelda", "random")
    play.until(lambda s: not play.tab.review.is_busy)
    assert reviewers[0].review.stage and play.tab.review.review is None
    assert not play.tab.timeline.curves.isVisible() and not play.workbench.banner.isVisible()
