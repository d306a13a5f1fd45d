from textwrap import dedent

import pytest

from rollscope.controllers import make_controller
from rollscope.engine import load_game


@pytest.fixture(scope="session")
def game():
    return load_game("rapid-roll-easy")


@pytest.fixture
def agent_from(tmp_path, game):
    """Make a controller from an agent's text."""
    made = []

    def make(code, name="agent.py", seed=0, **settings):
        (tmp_path / name).write_text(dedent(code), encoding="utf-8")
        made.append(make_controller(str(tmp_path / name), game, seed, **{"timeout_s": 120} | settings))
        return made[-1]

    yield make
    for agent in made:
        agent.close()
