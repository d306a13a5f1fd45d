"""The numbers that tune what is learned from contacts, and the costs of walking.

Each comment gives the unit, then what the number does. A *point* is one point of score. *Cost* is path cost, 1 for a
cell of open ground.
"""

# The reward of a simulated tick. A change of n counts as log2(1 + n) times its weight.
HEALTH_GAIN, HEALTH_LOSS = 0.3, 1.5  # points: weights of health won and lost
RESOURCE_GAIN, RESOURCE_LOSS = 0.6, 0.1  # points: weights of resources won and lost
NEW_AVATAR_TYPE = 0.6  # points: for becoming a type that the real avatar has not been
MAX_HEALTH_CHARGED = 10  # health points: a death is charged for the health that it wastes, up to this

# Learning from collisions
CONTACT_WINDOW = 48  # contacts: how many a running mean remembers
REMOVAL_WINDOW = 4  # checks: how many the mean of removals remembers; so many first contacts are all checked
REMOVAL_INTERVAL = 256  # contacts: between later checks for a removal, each of which costs as much as many ticks
CURIOSITY, CURIOSITY_POWER = 0.3, 3  # points, exponent: a type is worth at least CURIOSITY / (1 + tries) ** POWER
MAX_TRIES = 6  # tries: the most that are counted against a type's curiosity
WIN_WORTH = 5.0  # points: the worth of a type that always wins the game when met
REMOVAL_WORTH = 0.6  # points: for removing the last sprite of a type; one of n is worth this / √n
HARM_PER_POINT = 0.5  # harm per point lost on contact, where a certain death is 1
LINK_JUMP = 2  # cells: a step that ends farther away than this is remembered as a link, such as a portal
FORGET_INTERVAL = 40  # ticks: how often tries are halved
MAX_LINKS = 64  # links: that are remembered

# The cost of passing through a cell
OBSTACLE_COST = 6.0  # cost: of a sprite that always blocks the way, but may move or be removed
DANGER_COST = 12.0  # cost: of a sprite that always kills
WALL_BLOCK_RATE = 0.7  # fraction of contacts: an immovable type that blocks more often is a wall
REMOVABLE_RATE = 0.3  # fraction of contacts: a type that is removed more often is no wall
