"""Figures as their authors published them."""

CHU = "Chu, Harada and Thawonmas"  # on biasing Monte-Carlo rollouts by Q-learning and by a (1+1) ES
# Knowledge-based Fast Evolutionary MCTS for General Video Game Playing
PEREZ = "Perez, Samothrakis and Lucas (CIG 2014)"
POSTER = "the Rapid Roll poster (Stanford CS229)"

Figures = dict[str, tuple[tuple[float, float], ...]]  # by game, each agent's win % and mean score

CHU_GAMES_A_CELL = 5
CHU_TABLE: Figures = {  # Q-learning, ES, vanilla
    "aliens": ((100, 62.8), (100, 66.8), (100, 61.8)),
    "boulderdash": ((0, 1.8), (0, 2.6), (0, 5.6)),
    "butterflies": ((100, 38.4), (80, 31.2), (100, 30.4)),
    "chase": ((0, 0.6), (0, 0.2), (0, 1.2)),
    "frogs": ((40, -0.4), (0, -1.2), (40, -0.4)),
    "missilecommand": ((40, 2.6), (100, 6.4), (40, -0.2)),
    "portals": ((20, 0.2), (20, 0.2), (20, 0.2)),
    "sokoban": ((20, 1), (20, 0.6), (0, 0.2)),
    "survivezombies": ((40, 35), (60, 17), (40, 23.2)),
    "zelda": ((0, 5), (0, 3.4), (0, 1.4)),
}

PEREZ_GAMES_A_CELL = 25
PEREZ_TABLE: Figures = {  # vanilla, Fast-Evo, KB, KB Fast-Evo
    "aliens": ((8, 36.72), (4, 38.4), (4, 37.56), (100, 54.92)),
    "boulderdash": ((0, 9.96), (4, 12.16), (28, 17.28), (16, 16.44)),
    "butterflies": ((88, 27.84), (96, 31.36), (80, 31.04), (100, 28.96)),
    "chase": ((12, 4.04), (12, 4.8), (0, 3.56), (92, 9.28)),
    "frogs": ((24, -0.88), (16, -1.04), (8, -1.2), (20, -0.68)),
    "missilecommand": ((20, -1.44), (20, -1.44), (20, -1.28), (56, 3.24)),
    "portals": ((12, 0.12), (28, 0.28), (16, 0.16), (28, 0.28)),
    "sokoban": ((0, 0.16), (0, 0.32), (4, 0.7), (8, 0.6)),
    "survivezombies": ((44, 13.28), (36, 14.32), (52, 18.56), (44, 21.36)),
    "zelda": ((8, 0.08), (20, 0.6), (8, 0.8), (28, 0.6)),
}

POSTER_TABLE = {  # mean scores on easy and on hard
    "Random": ("163.7", "102.1"),
    "Human": ("Inf", "314.7"),
    "FVI": ("577.7", "529.8"),
    "DQN": ("Inf", "Inf"),
}
