import functools
import math
import random
from pathlib import Path

import pytest

from rollscope.app.review import Grade, Reviewer, review_game
from rollscope.app.review.analyst import Analyst
from rollscope.app.review.bisection import last_tick_where
from rollscope.app.review.clock import ignores_clock, last_running_tick
from rollscope.app.review.deaths import HORIZONS_BEYOND
from rollscope.engine import RollscopeError
from rollscope.engine.recording import Recording
from support.games import tiny_game
from support.reviews import boxes, dead_end, game_of, played

ROOM = "wwwwww/w    w/wAb  w/w   gw/w    w/wwwwww"


def review_of(game, letters, seed=0, effort=0.25):
    return review_game(played(game, letters, seed).branch, effort)


def end_after(review, finding):
    state = review.branch.state_at(finding.tick)
    for move in finding.better.moves:
        state.step(move)
    return state


def test_a_death_is_traced_back_to_the_last_shelter():
    review = review_of(dead_end(), "RRRRRRR....")
    (finding,) = review.findings
    assert (review.branch.status, review.branch.ticks) == ("loss", 9)
    assert (finding.tick, finding.grade, finding.is_proved, finding.better.moves[0]) == (2, Grade.BLUNDER, True, "UP")
    assert [move.grade for move in review.moves[2:]] == [Grade.BLUNDER] + [Grade.LOST] * 6
    assert [move.danger == 1 for move in review.moves] == [False] * 3 + [True] * 6
    assert review.curves()[1][2:].tolist() == [11] + [-10] * 7
    assert finding.better.path[0].tolist() == [5.5 * review.branch.game.block, 2.5 * review.branch.game.block]


@pytest.mark.parametrize("seed", range(6))
def test_the_last_way_out_agrees_with_trying_every_line_in_python(seed):
    rng = random.Random(seed)
    cells = ["b", "c", "A", "p", "w", "w", *" " * 9]
    rng.shuffle(cells)
    rows = ["wwwwwww", *("w" + "".join(cells[row : row + 5]) + "w" for row in (0, 5, 10)), "wwwwwww", "wwwgwww"]
    sprites = ["across > Missile orientation=RIGHT", "along > Missile orientation=DOWN cooldown=3"]
    rules = ["avatar across along > killSprite", "across wall > reverseDirection", "along wall > reverseDirection"]
    game = game_of("/".join(rows), sprites, ["b > across", "c > along"], rules)
    branch = played(game, rng.choices("UDLR.", k=400)).branch
    assert not branch.state_at(branch.ticks).avatar.alive

    @functools.cache
    def can_live(data):
        state = game.restore(data)
        if state.status != "running" or state.tick >= branch.ticks + HORIZONS_BEYOND * game.horizon:
            return state.status != "loss"
        return any(can_live(stepped(state, move)) for move in (*game.actions, "NIL"))

    def stepped(state, move):
        (state := state.copy()).step(move)
        return state.data

    last = next((t for t in reversed(range(branch.ticks)) if can_live(branch.state_at(t).data)), None)
    finding = next(review for review in Reviewer(branch, 0.25) if review.turning_points).turning_points[0]
    assert finding.is_proved
    assert (finding.tick, finding.grade) == ((0, Grade.LOST) if last is None else (last, Grade.BLUNDER))


def test_a_death_that_nothing_avoids_is_no_mistake():
    game = game_of(
        "wwwwwwww/wbb A ww/wwwwwwwg", ["b > Missile orientation=RIGHT"], ["b > b"], ["avatar b > killSprite"]
    )
    review = review_of(game, "R.....")
    (finding,) = review.findings
    assert (finding.grade, finding.is_proved, finding.better) == (Grade.LOST, True, None)
    assert {move.grade for move in review.moves} == {Grade.LOST}


def test_a_hidden_countdown_is_not_taken_for_a_duplicate():
    """The gate looks the same until it goes, just before the boulder comes."""
    sprites = ["gate > Flicker limit=12", "b > Missile orientation=RIGHT cooldown=8"]
    rules = ["avatar gate > stepBack", "avatar b > killSprite"]
    game = game_of("wwwwww/wb Axg/wwwwww", sprites, ["x > gate", "b > b"], rules)
    review = review_of(game, "." * 30)
    finding = review.turning_points[-1]
    assert (finding.tick, finding.is_proved) == (review.branch.ticks - 1, True)
    assert end_after(review, finding).avatar.alive


def test_a_box_in_a_corner_loses_the_puzzle():
    review = review_of(boxes(ROOM), "DRU" + "RDDLL")
    (finding,) = review.findings
    assert (finding.tick, finding.grade, finding.is_proved) == (2, Grade.BLUNDER, True)
    assert end_after(review, finding).status == "win"
    assert {move.grade for move in review.moves[3:]} == {Grade.LOST}


def test_wandering_in_a_puzzle_is_no_mistake():
    review = review_of(boxes(ROOM), "UDDUDRRL")
    assert (review.findings, review.notes) == ([], ("The game could still be won at tick 8.",))


def test_running_out_of_time_is_traced_to_the_last_tick_that_could_win():
    game = game_of("wwwwww/wA  gw/wwwwww", terminations=["Timeout limit=9 win=False"])
    review = review_of(game, "." * 20)
    (finding,) = review.turning_points
    assert (review.branch.ticks, last_running_tick(game)) == (10, 9)
    assert (finding.tick, finding.is_proved, finding.better.moves) == (7, True, ("RIGHT",) * 3)


@pytest.mark.parametrize(
    ("parts", "ignores"),
    [
        ({}, True),
        ({"terminations": ["Timeout limit=9 win=False"]}, True),
        ({"terminations": ["Timeout limit=9 win=True"]}, False),
        ({"interactions": ["pit TIME > killSprite timer=50"]}, False),
        ({"sprites": ["s > SpawnPoint stype=pit cooldown=7"]}, False),
    ],
)
def test_which_rules_read_the_clock(parts, ignores):
    assert ignores_clock(game_of("wAgw", **parts)) == ignores


def test_a_win_that_needs_waiting_for_a_timer_is_not_proved_impossible():
    game = game_of("wwwww/wApgw/wwwww", interactions=["pit TIME > killSprite timer=300"])
    assert Analyst(game, 1).try_every_line(game.start(), "NIL", 100_000).moves is not None


def gamble(probability):
    """Stepping onto the trap may make a pit under the avatar."""
    trap = f"trap > SpawnPoint stype=flame prob={probability} cooldown=1"
    return game_of("wwwww/wAx w/wwwwg", [trap, "flame > Flicker limit=0"], ["x > trap"], ["avatar flame > killSprite"])


def test_a_risk_is_an_estimate_and_is_marked_even_if_it_came_off():
    game = gamble(0.3)
    seed = next(seed for seed in range(0, 10**6, 4099) if played(game, "RL", seed).branch.status == "running")
    review = review_of(game, "RL", seed)
    (finding,) = review.findings
    assert (finding.tick, finding.is_proved, finding.grade) == (0, False, Grade.MISTAKE)
    assert abs(review.moves[0].risk - 0.3) < 3 * math.sqrt(0.3 * 0.7 / 64)
    assert finding.sureness.startswith("An estimate: in 64 forks")


def test_a_death_that_no_move_makes_less_likely_is_bad_luck():
    sprites = ["trap > SpawnPoint stype=flame prob=0.0005 cooldown=1", "flame > Flicker limit=0"]
    game = game_of("www/wxw/wwg", sprites, ["x > trap avatar"], ["avatar flame > killSprite"])
    branches = (played(game, "." * 30, seed).branch for seed in range(0, 10**8, 40_009))
    review = review_game(next(branch for branch in branches if branch.status == "loss"), 0.1)
    (finding,) = review.findings
    assert (finding.tick, finding.grade, finding.is_proved) == (review.branch.ticks - 1, Grade.UNLUCKY, False)


def test_the_real_games_luck_is_never_used():
    game = gamble(0.3)
    seeds = [seed for seed in range(0, 10**6, 40_009) if played(game, "R", seed).branch.status == "running"]
    first, second = (review_of(game, "R", seed) for seed in seeds[:2])
    assert first.table() == second.table()


def test_lost_points_and_a_win_passed_up_are_inaccuracies():
    review = review_of(game_of("wwwwww/wtA gw/wwwwww"), "LRRLRR")
    assert review.branch.status == "win"
    assert [(each.tick, each.grade, each.is_proved) for each in review.findings] == [
        (0, Grade.INACCURACY, False),
        (3, Grade.INACCURACY, True),
    ]
    assert review.tally() == "6 moves: 4 best, 2 inaccuracies"
    assert [review.next_finding(tick).tick for tick in (0, 3)] == [3, 0]
    assert review.next_finding(3, forward=False).tick == 0


def test_points_that_the_win_costs_are_no_mistake():
    assert review_of(game_of("wwwww/wAtgw/wwwww"), "RR").findings == []


def test_the_manuals_example_finds_the_last_moment_to_roll_off_a_rising_platform():
    page = (Path(__file__).parents[3] / "docs" / "review.md").read_text("utf-8")
    exec(page.split("```python")[1].split("```")[0], names := {})
    review = names["review"]
    (finding,) = review.turning_points
    assert not finding.is_proved and finding.better.moves[0] in ("LEFT", "RIGHT")
    assert review.branch.ticks - 12 < finding.tick < review.branch.ticks


def test_the_death_is_reported_before_any_move_is_graded():
    reports = Reviewer(played(dead_end(), "RRRRRRR....").branch)
    assert next(review for review in reports if review.turning_points).moves == ()


def test_stopping_ends_the_review_without_another_report():
    reviewer = Reviewer(played(dead_end(), "RRRRRRR....").branch)
    reports = iter(reviewer)
    stage = next(reports).stage
    reviewer.stop()
    assert (list(reports), reviewer.review.stage) == ([], stage)


def test_a_game_without_moves():
    assert review_of(dead_end(), "").tally() == "No move has been graded"


@pytest.mark.parametrize(("options", "problem"), [({"effort": 0}, "effort"), ({"player": 1}, "no player 1")])
def test_bad_requests(options, problem):
    with pytest.raises(RollscopeError, match=problem):
        Reviewer(played(dead_end(), "R").branch, **options)


@pytest.mark.parametrize("growth", [2, 8])
def test_bisection_finds_every_boundary(growth):
    for last in range(2, 40):
        found = last_tick_where(lambda tick, last=last: tick <= last, 3, 37, growth)
        assert found == (min(last, 37) if last >= 3 else None)


DUEL = """
BasicGame no_players=2
    SpriteSet
        pit > Immovable
        avatar > MovingAvatar
            blue >
            pink >
    LevelMapping
        p > pit
        A > blue
        B > pink
    InteractionSet
        avatar wall > stepBack
        avatar pit > killSprite
    TerminationSet
        SpriteCounter stype=blue limit=0 win=False,True
        SpriteCounter stype=pink limit=0 win=True,False
"""


def test_each_side_of_a_two_player_game_is_reviewed_apart():
    recording = Recording(tiny_game(DUEL, "wwwwwwww\nwA wB pw\nwwwwwwww"), 0)
    for tick in range(2):
        recording.play(tick, ("NIL", "RIGHT"), ("human", "human"))
    winner, loser = (review_game(recording.branch, 0.1, player) for player in (0, 1))
    (finding,) = loser.findings
    assert (finding.tick, finding.grade, finding.is_proved, winner.findings) == (1, Grade.BLUNDER, False, [])
    assert [[move.played for move in review.moves] for review in (winner, loser)] == [["NIL"] * 2, ["RIGHT"] * 2]
