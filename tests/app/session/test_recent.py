import errno
import os
import threading

import pytest

from rollscope.app.session import Session, recent
from rollscope.app.session.recent import AGENTS, PEOPLE, Autosave, Quota, RecentGames
from rollscope.app.side_by_side import Match, MatchPlayer
from rollscope.engine import Action, Decision
from rollscope.engine.recording import Recording, load_recording
from support.sessions import field, hurry, step
from support.training import wait_for


def saved(games, quota=PEOPLE):
    wait_for(lambda: not games.is_saving)
    return [load_recording(game.path) for game in games.games(quota)]


def keep(games, seed, controller="human"):
    games.moved(Recording.of_actions(field(), seed, [1, 1], controller), controller == "human")
    games.flush()
    wait_for(lambda: not games.is_saving)


@pytest.fixture
def games():
    return RecentGames()


@pytest.fixture
def session(games):
    with Session() as session:
        hurry(session)
        session.observe(Autosave(games))
        session.load(field(), controller="human", play=False)
        yield session


def test_every_way_of_leaving_a_game_keeps_it(session, games):
    ways = [
        lambda: session.restart(5),
        lambda: session.load("zelda", play=False),
        lambda: session.load("zelda", 1, play=False),
        lambda: session.open(Recording(field(), 9), play=False),
        session.close,
    ]
    for ticks, leave in enumerate(ways, 1):
        step(session, ticks)
        leave()
        session.wait_until(lambda snapshot: True)
    assert sorted(game.branch.ticks for game in saved(games)) == [1, 2, 3, 4, 5]


def test_a_game_under_way_is_saved_again_and_again_in_one_file(monkeypatch, session, games):
    monkeypatch.setattr(recent, "SAVE_EVERY_S", 0.0)
    games._interval_s = 0.0
    for ticks in (2, 4):
        step(session, 2)
        assert [game.branch.ticks for game in saved(games)] == [ticks]


def test_watching_a_recording_keeps_no_copy(session, games):
    session.open(Recording.of_actions(field(), 0, [1, 1], "human"))
    session.wait_until(lambda snapshot: snapshot.tick == 2)
    session.close()
    session.wait_until(lambda snapshot: True)
    assert saved(games) == []


def test_taking_over_makes_an_agents_game_a_persons(session, games):
    session.switch("random")
    step(session, 2)
    games.flush()
    assert (len(saved(games, AGENTS)), saved(games)) == (1, [])
    session.switch("human")
    step(session, 1)
    games.flush()
    assert ([game.branch.ticks for game in saved(games)], saved(games, AGENTS)) == ([3], [])


def test_a_persons_lane_of_a_match_is_kept(games):
    match = Match()
    match.observe(Autosave(games, agents=False))
    match.start(field(), 3, [MatchPlayer("human"), MatchPlayer("random")], play=False)
    match.wait_until(lambda snapshot: all(lane.settings for lane in snapshot.lanes))
    match.step()
    match.wait_until(lambda snapshot: snapshot.tick == 1)
    match.close()
    assert [(game.seed, game.branch.spans) for game in saved(games)] == [(3, ((0, 1, "human"),))]


def test_agents_push_out_only_agents_and_other_files_stay(games):
    keep(games, 99)
    notes = games.folder / PEOPLE.folder / "mine.rollscope"
    notes.write_text("not ours to delete")
    for seed in range(AGENTS.games + 2):
        keep(games, seed, "random")
    assert ([game.seed for game in saved(games)], len(saved(games, AGENTS))) == ([99], AGENTS.games)
    assert notes.exists()


def test_the_oldest_go_once_the_size_is_reached(monkeypatch, games):
    keep(games, 0)
    first = games.games(PEOPLE)[0]
    os.utime(first.path, (1, 1))
    monkeypatch.setattr(recent, "PEOPLE", Quota(PEOPLE.folder, 200, int(2.5 * first.size_bytes)))
    keep(games, 1)
    keep(games, 2)
    assert {game.seed for game in saved(games)} == {1, 2}


def test_a_game_with_too_much_search_keeps_its_moves_and_branches(monkeypatch, games):
    monkeypatch.setattr(recent, "MAX_DECISION_BYTES", 0)
    recording = Recording(field(), 0)
    for tick, controller in ((0, "mcts"), (1, "mcts"), (1, "human")):
        recording.play(tick, Decision(Action.LEFT, iterations=7), controller)
    games.moved(recording, True)
    games.flush()
    [game] = saved(games)
    assert [branch.spans for branch in game.branches] == [branch.spans for branch in recording.branches]
    assert not game.branch.decision_at(0).iterations


def test_two_windows_keep_the_same_game_apart(games):
    windows = [threading.Thread(target=keep, args=(RecentGames(), 0)) for _ in range(2)]
    for window in windows:
        window.start()
    for window in windows:
        window.join()
    assert len(saved(games)) == 2


def test_a_full_disk_is_reported_and_the_game_is_saved_once_there_is_room(monkeypatch, games):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    keep(games, 1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        keep(games, 2)
    assert "seed 2" in games.problem.text
    assert "No space left" in games.problem.text
    assert len(list((games.folder / PEOPLE.folder).iterdir())) == 1
    games.flush()
    assert ({game.seed for game in saved(games)}, games.problem) == ({1, 2}, None)
