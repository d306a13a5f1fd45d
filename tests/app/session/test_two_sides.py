"""A session with two players."""

import random

import pytest

from rollscope.app.session import Phase, Session
from rollscope.app.session.recent import PEOPLE, Autosave, RecentGames, _within_limit
from rollscope.controllers import make_controller
from rollscope.engine import Action, load_game, play_episode
from rollscope.engine.episodes import controller_seed
from rollscope.engine.recording import load_recording
from support.duels import duel
from support.sessions import hurry, random_command, settled, step

LASTING = "Timeout limit=500"


@pytest.fixture
def session():
    with Session() as session:
        hurry(session)
        yield session


def start(session, game, first, second, **options):
    session.switch(second, 1)
    session.load(game, controller=first, play=False, **options)
    return settled(session)


def moves(snapshot):
    sides = snapshot.history.branch.sides
    return [[snapshot.game.all_actions[code] for code in side.actions] for side in sides]


def test_two_agents_play_as_they_do_without_a_window_however_play_is_broken_up(session):
    game = load_game("snowfight")
    start(session, game, "mcts-q", "mcts-q", seed=5)
    step(session, 7)
    session.seek(2)
    session.choose_side(1)
    session.seek(7)
    session.play()
    session.wait_until(lambda s: s.tick >= 25 or s.state.status != "running")
    session.pause()
    shown = moves(settled(session))
    agents = [make_controller("mcts-q", game, controller_seed(game, n, 5), player=n, iterations=12) for n in (0, 1)]
    episode = play_episode(game.start(5), agents[0].decide, agents[1].decide)
    pairs = [next(episode) for _ in shown[0]]
    assert shown == [[pair[n].decision.action for pair in pairs] for n in (0, 1)]


def test_each_side_has_its_own_controller_settings_and_decision(session):
    start(session, "snowfight", "mcts", "mcts")
    session.configure("mcts", 1, iterations=30)
    first = step(session, 2)
    session.choose_side(1)
    second = settled(session)
    assert (first.decision.iterations, second.decision.iterations) == (12, 30)
    session.switch("random")
    now = step(session, 2)
    assert now.controllers == ("mcts", "random")
    assert [[span.controller for span in side.spans] for side in now.history.branch.sides] == [
        ["mcts"],
        ["mcts", "random"],
    ]


def test_a_move_that_was_thought_ahead_is_dropped_when_the_other_side_changes_its_mind():
    seen = {}

    def factory(name, game, seed, **settings):
        controller = make_controller("random", game, len(seen))
        decide = controller.decide

        def noting(state):
            decision = decide(state)
            seen[id(decision)] = decision, state.data
            return decision

        controller.decide = noting
        return controller

    with Session(factory) as session:
        session.set_speed(0.01)  # so that the replies are ready long before their tick
        start(session, duel("A    B", endings=LASTING), "one", "two")
        for turn in range(8):
            session.play()
            session.wait_until(lambda s, turn=turn: s.tick > 2 * turn and s.thinking_since is None)
            session.pause()
            session.switch(f"other {turn}", 0)
            now = step(session, 1)
            assert seen[id(now.sides[1].decision)][1] == now.state.side(1).data


@pytest.mark.parametrize("player", range(2))
def test_a_person_alone_has_the_first_keys_on_either_side_and_sees_only_that_side(session, player):
    names = ["mcts", "mcts"]
    names[player] = "human"
    now = start(session, duel("wwwwwww/wA s Bw/w     w/wwwwwww".replace("/", "\n"), endings="Timeout limit=2"), *names)
    assert (now.viewer, now.is_search_secret) == (player, player == 1)
    session.keys.press(Action.DOWN)
    session.keys.release(Action.DOWN)
    assert moves(step(session, 1))[player] == ["DOWN"]
    assert step(session, 2).viewer is None  # it is over


@pytest.mark.parametrize(("ticks", "viewer"), [(2, 1), (3, None)])
def test_a_replay_shows_what_is_hidden_from_a_person_only_once_the_game_is_over(session, ticks, viewer):
    start(session, duel("A s B", endings="Timeout limit=2"), "mcts", "human")
    for _ in range(ticks):
        step(session, 1)
    session.replay()
    session.pause()
    session.seek(1)
    now = session.wait_until(lambda s: s.watching and s.tick == 1)
    assert (now.viewer, now.is_search_secret) == (viewer, viewer is not None)


def test_in_a_puzzle_either_persons_key_plays_a_tick(session):
    start(session, "gatekeepers", "human", "human")
    session.play()
    for tick, (keys, action) in enumerate([(session.second_keys, Action.LEFT), (session.keys, Action.UP)], 1):
        session.wait_until(lambda s: s.phase is Phase.PLAYING and s.waits_for_key)
        keys.press(action)
        keys.release(action)
        now = session.wait_until(lambda s, tick=tick: s.tick == tick)
    assert moves(now) == [["NIL", "UP"], ["LEFT", "NIL"]]


@pytest.mark.parametrize("victim", ["human", "mcts"])
def test_a_dead_player_is_not_asked_and_holds_nothing_up(session, victim):
    game = duel("A  B", "red TIME > killSprite timer=1", "Timeout limit=6", first="key_handler=Pulse")
    start(session, game, victim, "random")
    step(session, 1)
    session.play()
    now = session.wait_until(lambda s: s.state.status != "running")
    assert moves(now)[0][1:] == ["NIL"] * 6 and not now.branch.decision_at(3).iterations


def test_a_game_in_which_the_second_player_is_a_person_is_kept_as_theirs(session, monkeypatch):
    recent = RecentGames()
    session.observe(Autosave(recent))
    start(session, "snowfight", "mcts", "human")
    now = step(session, 4)
    session.load("zelda", play=False)
    while not (games := recent.games(PEOPLE)) or recent.is_saving:
        session.wait_until(lambda s: True)
    assert [side.spans for side in load_recording(games[0].path).branch.sides] == [
        side.spans for side in now.history.branch.sides
    ]
    monkeypatch.setattr("rollscope.app.session.recent.MAX_DECISION_BYTES", 0)
    assert _within_limit(now.history).branch.state_at(4).data == now.state.data


def test_no_order_of_commands_breaks_it(session):
    rng = random.Random(1)
    session.load("snowfight")
    for _ in range(120):
        if rng.random() < 0.15:
            session.load(rng.choice(["snowfight", "carrotdash", "gatekeepers"]))
        session.choose_side(rng.randrange(2))
        random_command(session, rng)
        now = session.wait_until(lambda s: True)
        assert now.problem is None or "FVI cannot play" in now.problem.text
        assert now.state.data == now.history.branch.state_at(now.tick).data
