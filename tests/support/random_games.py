"""Random games that use the whole language, drawn from the tables that the parser uses."""

import random

from rollscope.engine.vgdl.language import CLASSES, EFFECTS, TERMINATIONS, Trait
from rollscope.engine.vgdl.parameters import REQUIRED, Form

SPRITE_CLASSES = [name for name, spec in CLASSES.items() if not spec.is_avatar] + [
    "Immovable",
    "Passive",
    "Missile",
] * 5
AVATAR_CLASSES = [name for name, spec in CLASSES.items() if spec.is_avatar] + ["MovingAvatar", "ShootAvatar"] * 5
COMMON_EFFECTS = list(EFFECTS) + ["stepBack", "bounceForward", "transformTo", "killSprite"] * 6
GLOBAL_EFFECTS = [name for name, spec in EFFECTS.items() if Trait.GLOBAL in spec.traits]
ROCK_EFFECTS = ["stepBack"] * 4 + ["killIfFromAbove", "killSprite", "bounceForward", "killBoth", "spawnAbove stype=gem"]
TUNED = {"speed", "cooldown", "orientation", "singleton", "healthPoints", "scoreChange", "prob"}
TUNED_FOR_TWO = {"counter", "counterElse", "hidden", "win", "count_score"}
RARE = {"wMult", "hMult", "timeToLive", "physicstype", "gravity", "friction", "mass", "rotateInPlace", "repeat"}


def random_value(rng, parameter, types):
    if parameter.form in (Form.TYPE, Form.RESOURCE):
        return rng.choice(types)
    if parameter.form in (Form.TYPES, Form.RESOURCES):
        return ",".join(rng.choices(types, k=rng.randint(1, 2)))
    if parameter.form is Form.EFFECT:
        return rng.choice(COMMON_EFFECTS)
    if parameter.form is Form.INTEGERS:
        return ",".join(rng.choices(["-1", "0", "1"], k=2))
    if parameter.form is Form.INTEGER:
        return rng.choice([1, 1, 2, 3] if parameter.name in ("timer", "repeat") else [-1, 0, 1, 2, 5])
    if parameter.form is Form.REAL:
        return rng.choice([0.3, 0.5, 1, 1, 2])
    return rng.choice(parameter.choices)


def random_parameters(rng, spec, types, players=1):
    def value(parameter):
        entries = rng.randint(1, 2) if parameter.per_player and players > 1 else 1
        return ",".join(str(random_value(rng, parameter, types)) for _ in range(entries))

    def chance(parameter):
        if parameter.needs_two or parameter.name in TUNED_FOR_TWO:
            return 0.35 * (players > 1)
        if parameter.default is REQUIRED or parameter.name == "timer":
            return 1
        return 0.35 if parameter in spec.own or parameter.name in TUNED else 0.06 if parameter.name in RARE else 0

    chosen = [parameter for parameter in spec.parameters.values() if rng.random() < chance(parameter)]
    return " ".join(f"{parameter.name}={value(parameter)}" for parameter in chosen)


def random_rule(rng, types, players=1):
    effect = EFFECTS[rng.choice(COMMON_EFFECTS)]
    objects = rng.choices([*types, "EOS"], k=rng.randint(1, 3))
    extra = ""
    if effect.name == "addTimer":
        delayed = EFFECTS[rng.choice(GLOBAL_EFFECTS)]
        extra = f"ftype={delayed.name} {random_parameters(rng, delayed, types)}"
    elif rng.random() < 0.08:
        objects, extra = ["TIME"], "timer=4 repeating=True"
    subject, parameters = rng.choice(types), random_parameters(rng, effect, types, players)
    return f"{subject} {' '.join(objects)} > {effect.name} {parameters} {extra}"


def random_game(seed, players=1):
    """The text of a game and of a level. With two players, t0 is an avatar too, and t1 one that either may become."""
    rng = random.Random(seed)
    names = [f"t{number}" for number in range(rng.choice([3, 6, 9, 24]))]
    types = ["wall", "avatar", *names]
    lines = [f"BasicGame square_size={rng.choice([7, 10, 32])} obs=wall", " SpriteSet"]
    lines[0] += " no_players=2 no_counters=2" * (players > 1)
    avatars = ["avatar", *names[: 2 * (players - 1)]]
    parent = None
    for name in ["avatar", *names]:
        is_child = parent is not None and name not in avatars and rng.random() < 0.2
        if not is_child:
            parent = CLASSES[rng.choice(AVATAR_CLASSES if name in avatars else SPRITE_CLASSES)]
        written = "" if is_child else parent.name
        lines.append(f"  {' ' * is_child}{name} > {written} {random_parameters(rng, parent, types, players)}")
    characters = "bcdefghijklmnopqrstuvxyz"[: len(names)]
    lines += [" LevelMapping"]
    lines += [
        f"  {c} > {name} {rng.choice(names) * (rng.random() < 0.3)}" for c, name in zip(characters, names, strict=True)
    ]
    lines += [" InteractionSet"]
    lines += [f"  {random_rule(rng, types, players)}" for _ in range(rng.randint(4, 3 * len(names)))]
    ending = rng.choice(list(TERMINATIONS.values()))
    lines += [" TerminationSet", f"  {ending.name} {random_parameters(rng, ending, types, players)} limit=37"]
    width, height = rng.choice([(5, 4), (9, 6), (16, 12)])
    cells = [*"Ab"[:players], *rng.choices(characters + "w" + " " * len(names), k=width * height - players)]
    rng.shuffle(cells)
    return "\n".join(lines), "\n".join("".join(cells[row * width : (row + 1) * width]) for row in range(height))


def random_quarry(seed):
    """A game of rocks that bump into still things. Its other rules are random, so the rocks are not always a sleeper."""
    rng = random.Random(seed)
    others = ["avatar", "pick", "earth", "gem", "bug", "ice"]
    speed, orientation = rng.choice([0.2, 0.3, 1, 1.5]), rng.choice(["DOWN", "DOWN", "LEFT", "UP"])
    lines = [
        f"BasicGame square_size={rng.choice([7, 10, 32])}",
        " SpriteSet",
        "  earth > Immovable",
        f"  gem > Immovable {rng.choice(['', '', 'wMult=0.5'])}",
        "  pick > Flicker limit=1 singleton=True",
        f"  avatar > ShootAvatar stype={rng.choice(['pick'] * 5 + ['gem'])}",
        f"  bug > {rng.choice(['RandomNPC', 'RandomNPC speed=0.4', 'Chaser stype=rock', 'Spreader stype=gem'])}",
        f"  rock > Missile speed={speed} orientation={orientation} {rng.choice(['', '', 'hMult=1.5'])}",
        "  ice > Missile speed=0.5 orientation=RIGHT",
        " LevelMapping",
        *(f"  {name[0]} > {name}" for name in ("earth", "gem", "bug", "rock", "ice")),
        " InteractionSet",
    ]
    rules = ["earth avatar pick > killSprite", "gem avatar > killSprite", "bug earth > transformTo stype=gem"]
    rules = [*rules, "bug gem > killBoth"][: rng.randint(2, 4)] + [random_rule(rng, others)] * (rng.random() < 0.4)
    rules += [f"{rng.choice(others)} rock > {rng.choice(ROCK_EFFECTS)}" for _ in range(rng.randint(0, 3))]
    rules += ["avatar wall > stepBack", "bug wall > stepBack", "ice wall earth ice > stepBack"][: rng.randint(2, 3)]
    rng.shuffle(rules)
    supports = rng.sample(["wall", "earth", "gem", "rock"], 4) + rng.sample(others, rng.random() < 0.1)
    rules.insert(rng.choice([len(rules)] * 3 + [1]), f"rock {' '.join(supports)} > stepBack")
    rules += [random_rule(rng, others + ["rock"] * (rng.random() < 0.2))]
    lines += [*(f"  {rule}" for rule in rules), " TerminationSet", "  Timeout limit=99"]
    width, height = rng.choice([(5, 4), (9, 6)])
    cells = ["A", *rng.choices("eeeeeeeeggrrrbi  ", k=width * height - 1)]
    rng.shuffle(cells)
    rows = ["".join(cells[row * width : (row + 1) * width]) for row in range(height)]
    if rng.random() < 0.8:
        rows = ["w" * (width + 2), *(f"w{row}w" for row in rows), "w" * (width + 2)]
    return "\n".join(lines), "\n".join(rows)


def random_maze(seed):
    """A game of walkers and crates, whose first rules are mostly bumps into walls. The others are random."""
    rng = random.Random(seed)
    types = ["avatar", "dart", "bug", "cat", "crate", "keg", "hedge", "wall"]
    lines = [
        f"BasicGame square_size={rng.choice([7, 10, 32])}",
        " SpriteSet",
        "  hedge > Immovable",
        f"  crate > Passive {rng.choice(['', '', 'cooldown=2', 'wMult=1.5'])}",
        "  keg > Passive",
        f"  dart > Missile speed=0.6 {rng.choice(['', 'singleton=True', 'cooldown=2'])}",
        f"  avatar > ShootAvatar stype=dart {rng.choice(['', 'speed=0.4', 'cooldown=2', 'rotateInPlace=False'])}",
        f"  bug > RandomNPC {rng.choice(['', 'speed=0.4 cons=2', 'cooldown=3', 'hMult=0.5', 'timeToLive=9'])}",
        f"  cat > {rng.choice(['Chaser stype=bug', 'Fleeing stype=avatar', 'Bomber stype=keg prob=0.1 speed=0.3'])}",
        " LevelMapping",
        *(f"  {letter} > {name}" for letter, name in zip("bcrkh", types[2:7], strict=True)),
        "  2 > crate keg",
        " InteractionSet",
    ]
    rules = [f"{name} {rng.choice(['wall', 'wall hedge'])} > stepBack" for name in types[:4]]
    rules += ["crate avatar bug > bounceForward", f"crate wall crate keg > {rng.choice(['undoAll', 'stepBack'])}"]
    rules += ["keg crate > changeResource resource=keg value=0 scoreChange=1", "hedge dart > killSprite"]
    for _ in range(rng.randint(1, 4)):
        rules.insert(rng.randint(0, len(rules)), random_rule(rng, rng.sample(types[:6] + types[:2] * 2, 3)))
    lines += [*(f"  {rule}" for rule in rules), " TerminationSet", "  Timeout limit=99"]
    width, height = rng.choice([(5, 4), (9, 6)])
    cells = ["A", *rng.choices("wwwhhbbcrrrk2" + " " * 16, k=width * height - 1)]
    rng.shuffle(cells)
    return "\n".join(lines), "\n".join("".join(cells[row * width : (row + 1) * width]) for row in range(height))
