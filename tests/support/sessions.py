"""What the tests of the session and of the window share."""

import random

from rollscope.app.session import Phase

from .games import tiny_game

SEARCHES = ("mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q", "planner")

FIELD_RULES = """
BasicGame
    SpriteSet
        dust > Immovable hidden=True
        coin > Immovable
        pit > Immovable
        avatar > MovingAvatar
    LevelMapping
        . > dust
        c > coin
        p > pit
        A > avatar
    InteractionSet
        avatar EOS > stepBack
        coin avatar > killSprite scoreChange=1
        avatar pit > killSprite
    TerminationSet
        SpriteCounter stype=avatar limit=0 win=False
"""


def field(level="c...A...c"):
    """A game that lasts, unless its level has a pit (p) to step into."""
    return tiny_game(FIELD_RULES, level)


def hurry(session, iterations=12):
    """Small searches at top speed, and no countdown."""
    for player in range(2):
        for name in SEARCHES:
            session.configure(name, player, iterations=iterations)
        session.configure("human", player, countdown_s=0)
    session.set_speed(1000)


def settled(session):
    """The snapshot once every command is done and nobody is thinking."""
    return session.wait_until(lambda s: s.phase is not Phase.STEPPING and s.thinking_since is None)


def step(session, ticks):
    for _ in range(ticks):
        session.step()
    return settled(session)


def random_command(session, rng: random.Random):
    commands = [
        session.play,
        session.play,
        session.pause,
        session.toggle,
        session.step,
        session.replay,
        session.reopen,
        session.restart,
        lambda: session.switch(rng.choice(["human", "random", "mcts", "mcts-es", "mcts-q", "planner"])),
        lambda: session.switch(rng.choice(["mcts-q", "fvi"])),
        lambda: session.seek(rng.randrange(-5, 40)),
        lambda: session.seek_mark(rng.random() < 0.5),
        lambda: session.switch_branch(0),
        lambda: session.think_longer(3),
        lambda: session.ask_opinions(["mcts", "mcts-es"]),
        lambda: session.step_search(rng.randrange(-2, 5), rng.randrange(-1, 2)),
        lambda: session.think_along(rng.choice([[], ["mcts-es", "mcts-q"]])),
        lambda: session.set_explain(rng.random() < 0.5),
        lambda: session.configure("mcts-q", iterations=rng.randrange(1, 20)),
        lambda: session.load(rng.choice(["zelda", "frogs", "sokoban", "rapid-roll-hard"]), seed=rng.randrange(9)),
    ]
    rng.choice(commands)()
