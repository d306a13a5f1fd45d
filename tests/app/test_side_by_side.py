import threading

import pytest

from rollscope.app.session import Phase
from rollscope.app.side_by_side import Match, MatchPlayer
from rollscope.controllers import Controller, make_controller
from rollscope.controllers.base import NoSettings
from rollscope.engine import Action, Decision, RollscopeError, load_game
from support.recordings import corridor


class Puppet(Controller):
    def __init__(self, game, choose):
        super().__init__(game, 0, NoSettings())
        self.choose, self.interrupted, self.closed = choose, threading.Event(), threading.Event()

    def decide(self, state):
        return Decision(self.choose(self, state), iterations=state.tick)

    def interrupt(self):
        self.interrupted.set()

    def close(self):
        self.closed.set()


def stuck(puppet, state):
    if state.tick == 3:
        puppet.interrupted.wait(120)
    return "NIL"


PUPPETS = {
    "right": lambda puppet, state: "RIGHT",
    "idle": lambda puppet, state: "NIL",
    "raises": lambda puppet, state: "NIL" if state.tick < 2 else 1 / 0,
    "stuck": stuck,
}


@pytest.fixture
def match():
    def factory(name, game, seed, **settings):
        match.made[name] = (
            Puppet(game, PUPPETS[name]) if name in PUPPETS else make_controller(name, game, seed, **settings)
        )
        return match.made[name]

    match = Match(factory)
    match.made = {}
    match.set_speed(1000)
    yield match
    match.close()
    match._thread.join(60)
    assert match.is_closed


def players(*names):
    return [MatchPlayer(name) for name in names]


def test_each_lane_is_the_game_that_its_controller_plays_alone_and_all_keep_step(match):
    game = load_game("aliens")
    lineup = [MatchPlayer(name, {"iterations": 20}) for name in ("mcts-es", "mcts-q", "mcts-q")] + players("random")
    match.start(game, 4, lineup)

    def in_step_at_30(snapshot):
        assert {lane.tick for lane in snapshot.lanes} == {snapshot.tick}
        assert snapshot.tick == 0 or all(lane.decision for lane in snapshot.lanes)
        return snapshot.tick >= 30

    match.wait_until(in_step_at_30)
    match.seek(30)
    for player, lane in zip(lineup, match.wait_until(bool).lanes, strict=True):
        alone, state = make_controller(player.controller, game, 4, **player.changes), game.start(4)
        while state.tick < 30:
            state.step(alone.decide(state).action)
        assert (lane.state.data, lane.decision.action) == (state.data, alone.decide(state).action)


def test_a_finished_lane_waits_and_the_match_can_be_watched_again(match):
    match.start(corridor(), 0, players("right", "idle"))
    end = match.wait_until(lambda snapshot: snapshot.is_over)
    assert [(lane.state.status, lane.tick) for lane in end.lanes] == [("win", 3), ("loss", 10)]
    assert (end.phase, end.lanes[0].decision.iterations) == (Phase.PAUSED, 2)
    match.seek(1)
    match.step()
    again = match.wait_until(lambda snapshot: snapshot.phase is Phase.PAUSED)
    assert (again.tick, again.reached, [lane.decision.iterations for lane in again.lanes]) == (2, 10, [2, 2])
    assert [len(lane.history.branches) for lane in again.lanes] == [1, 1]


def test_a_failure_pauses_on_its_tick_and_the_others_can_play_on(match):
    match.start(corridor(), 0, players("idle", "raises", "fvi"))
    paused = match.wait_until(lambda snapshot: snapshot.phase is Phase.PAUSED)
    assert paused.tick == 2
    assert "ZeroDivisionError" in paused.lanes[1].problem.text
    assert paused.lanes[2].problem and not paused.lanes[0].problem
    match.toggle()
    assert [lane.tick for lane in match.wait_until(lambda snapshot: snapshot.is_over).lanes] == [10, 2, 0]


def test_a_slow_player_holds_the_others_and_a_restart_stops_it(match):
    match.start(corridor(), 0, players("idle", "stuck"))
    held = match.wait_until(
        lambda s: s.tick == 2 and s.lanes[0].history.branch.ticks >= 3 and s.lanes[1].thinking_since
    )
    assert [lane.tick for lane in held.lanes] == [2, 2]
    match.start(corridor(), 0, players("idle", "right"), play=False)
    assert match.made["stuck"].closed.wait(60)
    restarted = match.wait_until(bool)
    assert (restarted.tick, restarted.reached) == (0, 0)


def test_a_person_who_is_waited_for_sets_the_pace(match):
    match.start(corridor(), 0, [MatchPlayer("human", {"wait_for_key": "always"}), MatchPlayer("idle")])
    for tick in (1, 2, 3):
        match.keys.press(Action.RIGHT)
        match.keys.release(Action.RIGHT)
        snapshot = match.wait_until(lambda snapshot, tick=tick: snapshot.tick >= tick)
        assert snapshot.lanes[0].tick == tick
    assert match.wait_until(lambda snapshot: snapshot.is_over).lanes[0].state.status == "win"


def test_a_person_gets_a_countdown(match):
    match.start(corridor(), 0, [MatchPlayer("idle"), MatchPlayer("human", {"countdown_s": 10})])
    counting = match.wait_until(lambda snapshot: snapshot.phase is Phase.COUNTDOWN)
    assert (counting.tick, counting.lanes[0].countdown) == (0, 0) and counting.lanes[1].countdown > 0


@pytest.mark.parametrize("names", [["idle"], ["idle"] * 5, ["human", "human"]])
def test_impossible_lineups(match, names):
    with pytest.raises(RollscopeError):
        match.start(corridor(), 0, players(*names))
