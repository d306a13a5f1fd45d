"""Small games whose mistakes are known, for the tests of the review."""

from rollscope.engine.recording import Recording

from .games import tiny_game

MOVES = {"U": "UP", "D": "DOWN", "L": "LEFT", "R": "RIGHT", "S": "USE", ".": "NIL"}

RULES = """
BasicGame
    SpriteSet
        goal > Immovable
        pit > Immovable
        toll > Immovable
        {sprites}
    LevelMapping
        g > goal
        p > pit
        t > toll
        {mapping}
    InteractionSet
        avatar wall > stepBack
        avatar pit > killSprite
        goal avatar > killSprite scoreChange=1
        toll avatar > killSprite scoreChange=-2
        {interactions}
    TerminationSet
        SpriteCounter stype=avatar limit=0 win=False
        SpriteCounter stype=goal limit=0 win=True
        {terminations}
"""


def game_of(level, sprites=(), mapping=(), interactions=(), terminations=()):
    parts = {"sprites": sprites, "mapping": mapping, "interactions": interactions, "terminations": terminations}
    rules = RULES.format(**{name: "\n        ".join(lines) for name, lines in parts.items()})
    return tiny_game(rules, level.replace("/", "\n"))


def played(game, letters, seed=0):
    """The recording of these moves, as far as the game lasts."""
    recording = Recording(game, seed)
    for tick, letter in enumerate(letters):
        if recording.branch.status == "running":
            recording.play(tick, MOVES[letter], "human")
    return recording


def dead_end():
    """Two boulders roll down the corridor at a cell a tick. The only shelter is the niche above the third cell."""
    level = "wwwwwgwwwwww/wwwww wwwwww/wbbA       w/wwwwwwwwwwww"
    return game_of(level, ["boulder > Missile orientation=RIGHT"], ["b > boulder"], ["avatar boulder > killSprite"])


def boxes(level):
    pushing = ["box avatar > bounceForward", "box wall box > undoAll", "goal box > killSprite"]
    rules = RULES.replace("        goal avatar > killSprite scoreChange=1\n", "")
    rules = rules.format(
        sprites="box > Passive", mapping="b > box", interactions="\n        ".join(pushing), terminations=""
    )
    return tiny_game(rules, level.replace("/", "\n"))
