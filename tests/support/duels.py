"""Two-player games for tests."""

from .games import tiny_game

DUEL = """
BasicGame no_players=2 square_size=10 {first}
    SpriteSet
        coin > Immovable
        pit > Immovable
        wand > Immovable
        secret > Immovable hidden=False,True invisible=False,True
        fog > Immovable color=DARKGRAY invisible=True,False
        dart > Missile
        {sprites}
        avatar >
            red > {red}
            blue > MovingAvatar
            mage > ShootAvatar stype=dart
    LevelMapping
        A > red
        B > blue
        M > mage
        c > coin
        p > pit
        v > wand
        s > secret
        f > fog
        {mapping}
    InteractionSet
        {rules}
    TerminationSet
        {endings}
"""
RULES = """coin red > killSprite scoreChange=1,0; coin blue > killSprite scoreChange=0,2; avatar wall > stepBack;
    avatar pit > killSprite; blue wand > transformTo stype=mage killSecond=True"""


def duel(level, rules=RULES, endings="Timeout limit=5 count_score=True", red="MovingAvatar", **parts):
    """Red is player 0 and blue player 1. In each part a semicolon starts a new line."""
    parts = {"first": "", "sprites": "", "mapping": "", "rules": rules, "endings": endings, "red": red} | parts
    lines = {name: "\n        ".join(map(str.strip, text.split(";"))) for name, text in parts.items()}
    return tiny_game(DUEL.format(**lines), level, verbatim=True)


def moves(text):
    """Pairs of actions from letters, as in "RL .U". S is USE."""
    names = dict(zip("UDLRS.", ("UP", "DOWN", "LEFT", "RIGHT", "USE", "NIL"), strict=True))
    return [(names[first], names[second]) for first, second in text.split()]


def played(game, text, seed=0):
    state = game.start(seed)
    for move in moves(text):
        state.step(move)
    return state


def duel_file(folder, name="duel", endings="Timeout limit=5 count_score=True"):
    """The path of a game of a few ticks, with two levels, in which a coin is worth one point to either player."""
    rules = RULES.replace("0,2", "0,1")
    for number, level in enumerate(["wwwwwwwww\nwAc c cBw\nwwwwwwwww", "wwwwwww\nwA c Bw\nwc   cw\nwwwwwww"]):
        (folder / f"{name}_lvl{number}.txt").write_text(level)
    (folder / f"{name}.txt").write_text(duel("AB", rules, endings).source.rules)
    return str(folder / f"{name}.txt")
