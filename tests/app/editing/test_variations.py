import pytest

from rollscope.app.editing import variations
from rollscope.app.editing.draft import Draft
from rollscope.app.editing.trials import Trial
from rollscope.app.editing.variations import generate, vary
from rollscope.app.editing.verdict import GRADES, Stopped, TrialSeries, Verdict, judge
from rollscope.engine import RollscopeError, load_game, load_source


def coins(level):
    """The new game's rules, with a time limit that makes a lost game short."""
    draft = Draft.new()
    draft.rules.text += "        Timeout limit=40 win=False\n"
    draft.layout.text = level
    return load_source(draft.source())


def trials(wins, games):
    return [Trial(seed, ("win" if seed < wins else "loss",), (0,), 50 - seed, "", None, ()) for seed in range(games)]


class ScriptedSeries:
    """Each game's outcome is given."""

    def __init__(self, *outcomes):
        self.outcomes, self.played = iter(outcomes), []

    def play(self, doing, game, controller, games, **settings):
        self.played.append(game)
        return trials(next(self.outcomes), games)


@pytest.mark.parametrize(
    ("outcomes", "grade"),
    [
        ((3, 11), "Very easy"),
        ((2, 10), "Easy"),
        ((1, 2, 0), "Medium"),
        ((0, 1, 3, 0), "Hard"),
        ((0, 1, 0, 0), "Very hard"),
        ((0, 0, 0, 1), "Very hard"),
        ((0, 0, 0, 0), None),
    ],
)
def test_the_grade_is_that_of_the_smallest_budget_that_mostly_wins(outcomes, grade):
    verdict = judge(None, series := ScriptedSeries(*outcomes))
    assert (verdict.grade, len(series.played)) == (grade, len(outcomes))


def test_a_verdict_gives_its_measurements():
    verdict = Verdict({10: trials(0, 3), 60: trials(2, 3)}, trials(1, 20))
    assert verdict.headline == "It can be won · Medium · fastest win 49 ticks"
    assert verdict.evidence == "The planner won 0 of 3 at 10 iterations a move, 2 of 3 at 60. Random play won 1 of 20."


def test_a_coin_behind_a_wall_is_not_won_and_one_in_reach_is():
    walled = judge(coins("wwwww\nwAwcw\nwwwww\n"), TrialSeries())
    assert "no proof" in walled.headline and list(walled.planner) == list(GRADES)
    assert judge(coins("wwwww\nwA.cw\nwwwww\n"), TrialSeries()).headline.endswith("Very easy · fastest win 2 ticks")


def test_a_stopped_series_gives_no_verdict():
    (series := TrialSeries()).stop()
    with pytest.raises(Stopped):
        judge(load_game("zelda"), series)


@pytest.mark.parametrize("name", ["zelda", "sokoban", "frogs"])
def test_a_variation_always_differs_and_a_seed_repeats_it(name):
    game = load_game(name)
    for seed in range(10):
        assert game.source.layout != vary(game, seed).source.layout == vary(game, seed).source.layout


@pytest.mark.parametrize("outcomes", [(1,), (0, 0, 1), (0,) * variations.TRIES])
def test_generating_takes_the_first_level_that_is_won_or_else_the_last(outcomes):
    made = generate(load_game("zelda"), 0, series := ScriptedSeries(*outcomes))
    assert made is series.played[-1]
    assert len({game.source.layout for game in series.played}) == len(outcomes)


def test_a_level_with_nothing_free_to_change_says_so(monkeypatch):
    game = load_game("zelda")
    monkeypatch.setattr(game, "varied", lambda seed, strength: game)
    for make in (lambda: vary(game, 0), lambda: generate(game, 0, TrialSeries())):
        with pytest.raises(RollscopeError, match="cannot be varied"):
            make()
