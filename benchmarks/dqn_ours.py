"""One default run for a race: python dqn_ours.py BACKEND SEED GAME FOLDER.

It imports all that `rollscope train` does, and pays for its own evaluations. It speaks as `dqn_race.py` describes.
"""

import itertools
import sys

from rollscope.app import cli  # noqa: F401
from rollscope.app.commands.train import load_game
from rollscope.engine.seeds import make_seeds
from rollscope.learners import dqn

TEST_SEEDS = make_seeds(100, "test")

backend, seed, name, folder = sys.argv[1:]
game = load_game(name)
test_every = 16_384 if game.is_external else 2048  # steps
trainer = dqn.Trainer(game, dqn.preset_settings(game, backend=backend), int(seed), folder)
for steps in itertools.count(2 * test_every, test_every):
    for _ in trainer.run(steps):
        pass
    print("testing", flush=True)
    sys.stdin.readline()
    print(steps, dqn.play_games(game, trainer.policy, TEST_SEEDS).scores.mean(), flush=True)
    sys.stdin.readline()
