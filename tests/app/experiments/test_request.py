import shutil
from collections import Counter

import pytest

from rollscope.app.experiments import ControllerChoice, parse_choice, prepare, read_request
from rollscope.app.experiments.experiment import episode_seed
from rollscope.engine import RollscopeError
from support.experiments import corridor, request_for

TOML = """\
games = ["zelda", "jeux/corridor.txt"]
levels = [0, 1]
repeats = 3
iterations = 50

[[controllers]]
name = "mcts"

[[controllers]]
name = "mcts-es"
label = "Évolué"
knowledge = [true, false]
sigma = 0.5
"""


def labels(request):
    return [entrant.label for entrant in prepare(request).entrants]


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("mcts", ControllerChoice("mcts")),
        ("mcts:depth=5,10", ControllerChoice("mcts", {"depth": ("5", "10")})),
        ("mcts:depth=5,budget-ms=3", ControllerChoice("mcts", {"depth": ("5",), "budget_ms": ("3",)})),
        (
            r"C:\mine\a.py:timeout_s=2:label=Mine, too",
            ControllerChoice(r"C:\mine\a.py", {"timeout_s": ("2",)}, "Mine, too"),
        ),
        (r"dqn:weights=D:\w.safetensors", ControllerChoice("dqn", {"weights": (r"D:\w.safetensors",)})),
    ],
)
def test_a_controller_is_read_with_its_settings(text, choice):
    assert parse_choice(text) == choice
    assert parse_choice(str(choice)) == choice


def test_a_sweep_plays_every_combination():
    assert labels(request_for(["zelda"], ["mcts:depth=5,8:exploration=1,0.5"])) == [
        f"mcts:depth={depth}:exploration={exploration}" for depth in (5, 8) for exploration in (1, 0.5)
    ]


def test_a_controllers_own_budget_overrides_the_experiments():
    plain, timed, counted, uniform = prepare(
        request_for(["zelda"], ["mcts", "mcts:budget_ms=5", "mcts:iterations=7", "random"], iterations=20)
    ).entrants
    assert (plain.settings["iterations"], plain.budget_ms) == (20, None)
    assert (timed.settings["iterations"], timed.budget_ms) == (None, 5)
    assert (counted.settings["iterations"], counted.budget_ms) == (7, None)
    assert (uniform.settings, uniform.budget_ms) == ({}, None)


@pytest.mark.parametrize("saved", [TOML, "\ufeff" + TOML.replace("\n", " \t\r\n")])
def test_a_toml_file_gives_the_experiment_with_paths_beside_it(tmp_path, saved):
    corridor(tmp_path / "jeux")
    (tmp_path / "plan.toml").write_bytes(saved.encode())
    request = read_request(tmp_path / "plan.toml")
    assert labels(request) == ["mcts", "Évolué:knowledge=true", "Évolué:knowledge=false"]
    assert prepare(request).shape == (3, 4, 3)
    (tmp_path / "again.toml").write_text(request.as_toml(), encoding="utf-8")
    assert read_request(tmp_path / "again.toml") == request


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repeat = 3", "Did you mean 'repeats'"),
        ("games = [zelda]", "not valid TOML.*line 1"),
        ("seed = 1\nrepeats =\xa02", r"The line is 'repeats =\\xa02'"),
        ("games = [1]", "'games' must hold"),
        ("levels = []", "'levels' must hold"),
        ("repeats = 2.5", "whole number"),
        ("[[controllers]]\ndepth = 3", "needs a name"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_toml_file_is_explained(tmp_path, text, message):
    (tmp_path / "plan.toml").write_text(text, encoding="utf-8")
    with pytest.raises(RollscopeError, match=message):
        read_request(tmp_path / "plan.toml")


@pytest.mark.parametrize(
    ("games", "controllers", "more", "message"),
    [
        (["zeldaa"], ["mcts"], {}, "Did you mean 'zelda'"),
        (["zelda"], ["mcst"], {}, "Did you mean 'mcts'"),
        (["zelda"], ["mcts:dept=3"], {}, "Did you mean 'depth'"),
        (["zelda"], ["human"], {}, "cannot play"),
        (["zelda"], ["mcts", "mcts"], {}, "named twice"),
        (["zelda", "zelda"], ["mcts"], {}, "named twice"),
        (["zelda"], ["mcts"], {"levels": ["all", "1"]}, "named twice"),
        (["zelda"], ["mcts"], {"levels": ["9"]}, "has no level 9"),
        (["zelda"], ["mcts"], {"repeats": 0}, "at least 1"),
        (["zelda"], ["mcts", "random"], {"repeats": 600_000}, "limit is 1,000,000"),
        (["zelda"], ["mcts:depth=" + ",".join(map(str, range(1, 200)))], {}, "limit is 100"),
        (["zelda"], ["mcts"], {"budget_ms": 5, "iterations": 5}, "not both"),
        (["zelda"], ["nowhere.py"], {}, "no such file"),
    ],
)
def test_a_bad_experiment_is_refused_before_it_starts(games, controllers, more, message):
    with pytest.raises(RollscopeError, match=message):
        prepare(request_for(games, controllers, **more))


def test_names_are_looked_up_in_a_gvgai_folder_and_never_fall_back_to_ours(tmp_path):
    corridor(tmp_path / "examples" / "gridphysics", "zelda")
    shutil.copytree(tmp_path / "examples" / "gridphysics", tmp_path / "examples" / "2player")
    experiment = prepare(request_for(["zelda"], ["random"], ["all"], str(tmp_path)))
    assert [(level.source.level, "coin" in level.source.rules) for level in experiment.levels] == [
        ("0", True),
        ("1", True),
    ]
    with pytest.raises(RollscopeError, match="holds no game 'aliens'"):
        prepare(request_for(["aliens"], ["random"], gvgai=str(tmp_path)))


def test_two_games_of_one_name_are_kept_apart(tmp_path):
    mine = corridor(tmp_path, "zelda")
    assert list(prepare(request_for(["zelda", mine], ["random"])).games) == ["zelda", mine]


def test_every_controller_gets_the_same_seeds_and_any_start_of_the_run_is_balanced():
    experiment = prepare(request_for(["zelda", "frogs"], ["random", "mcts"], ["all"], repeats=3))
    episodes = [experiment.episode(number) for number in range(experiment.size)]
    first, second = ([(e.level, e.seed) for e in episodes if e.entrant is entrant] for entrant in experiment.entrants)
    assert first == second
    assert len({seed for _, seed in first}) == 30
    for played in range(4, experiment.size):
        counts = Counter((episode.level.game, episode.entrant.label) for episode in episodes[:played]).values()
        assert max(counts) - min(counts) <= 1


def test_seeds_never_repeat_within_a_cell_and_stay_as_they_are_in_later_versions():
    seeds = [episode_seed(0, "rapid-roll-easy", "0", repeat) for repeat in range(20_000)]
    assert len(set(seeds)) == len(seeds)
    assert seeds[0] == 1547435700
    assert max(seeds) < 2**31
    assert episode_seed(1, "rapid-roll-easy", "0", 0) not in seeds
