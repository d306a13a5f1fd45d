"""An agent's draws follow from its seed alone."""

import random

import numpy as np
import torch

SAMPLER = """
    import importlib.util, random, sys, threading
    import numpy
    assert "torch" not in sys.modules and importlib.util.find_spec("torch")
    assert threading.active_count() == 1, "a thread that waits on a pipe can hang an import on Windows"

    class Sampler:
        def __init__(self, seed):
            self.seed = seed

        def decide(self, state):
            torch = importlib.import_module("torch")  # an import statement would be done in advance
            draws = {"python": random.random(), "numpy": numpy.random.random(), "torch": torch.rand(1).item()}
            return {"action": "NIL", "notes": draws | {"seed": self.seed}}
"""


def test_draws_follow_the_seed_although_torch_is_imported_late_and_opinions_are_asked(agent_from, game):
    agent, state = agent_from(SAMPLER), game.start()
    drawn = []
    for _ in range(2):
        agent.analyse(state)  # the first imports torch
        drawn.append(agent.decide(state).notes)
    seed = int(drawn[0]["seed"])
    python, numpy, generator = random.Random(seed), np.random.RandomState(seed), torch.Generator().manual_seed(seed)
    for notes in drawn:
        expected = python.random(), numpy.random(), torch.rand(1, generator=generator).item()
        assert tuple(float(notes[name]) for name in ("python", "numpy", "torch")) == expected


def test_a_network_made_as_the_file_loads_follows_the_seed(agent_from, game):
    agent = agent_from("""
        import torch
        FIRST = torch.nn.Linear(1, 1).weight.item()
        class Agent:
            def __init__(self, seed):
                torch.manual_seed(seed)
            def decide(self, state):
                return {"action": "NIL", "notes": {"first": FIRST, "expected": torch.nn.Linear(1, 1).weight.item()}}
    """)
    notes = agent.decide(game.start()).notes
    assert notes["first"] == notes["expected"]
