"""Every number that tunes the planner, grouped by the steps of a move in docs/planner.md.

Those that it shares with the path features are in learners/mapping/tuning.py.

Each comment gives the unit, then what the number does. A *point* is one point of score. *Work* is counted in simulated
ticks. A *share* is a part of what is left of the move's budget. *Cost* is path cost, 1 for a cell of open ground.
*Stalled* ticks are those since the score, the resources or the number of avatar types seen last set a record.
"""

# The budget
TICKS_PER_ITERATION = 10  # work: as in an iteration of MCTS, so that `iterations` gives both the same work
USABLE_TIME = 0.97  # fraction of budget_ms: the rest is for writing the decision
FIRST_SPEED = 500.0  # work per ms: assumed until a move has been timed
SPEED_DECAY = 0.9  # factor per move: fades older measurements of that speed
CLOCK_INTERVAL = 4  # work: between readings of the clock
CELLS_PER_TICK = 16  # cells: Dijkstra's search over this many counts as one tick of work
SPRITES_PER_TICK = 64  # sprites: rating the novelty of this many counts as one tick of work

# Progress
STALL_LIMIT = 200  # stalled ticks: after these, lost points are ignored, since the way on may have a price
ROAM_STALL, NEW_CELL_GAIN = 100, 0.03  # stalled ticks, points: after STALL, a step into a new cell gains this much
AMMUNITION_COST = 0.6  # points: and a shot that spends a resource costs this much, so that refilling it gains nothing

# Step 1: probe the dynamics
PROBE_INTERVAL = 12  # ticks: between probes
PROBE_SHARE = 0.3  # share: for a probe
PROBE_WORK = 30  # work: the budget that buys one tick of a probe's length
PROBE_LENGTHS = (3, 40)  # ticks: the least and greatest length of a probe
PROBE_WALKS = 3  # walks: each is played on two seeds, to see whether they end alike
WALK_RUN = 3  # ticks: how long a walk holds each random move
STOCHASTIC_MEMORY = 100  # ticks: how long a game counts as stochastic after it was seen to be

# Step 2: select a target, by the greatest worth / (distance + DISTANCE_OFFSET)
TARGET_SHARE = 0.5  # share: for mapping the level and selecting
PLACE_WORTH = 0.02  # points: the worth of a cell that the avatar has not been in
UNMET_TICKS = 150  # ticks: a lone fixed sprite that no simulation has reached is worth (ticks played / this)² points
REVISIT_POWER = 2  # exponent: a target's worth is divided by (1 + its visits or give-ups) to this power
DISTANCE_OFFSET = 6.0  # cost: added to distances, so that worth still matters at close range
TARGET_HYSTERESIS = 1.5  # factor: how much better than the present target another must be
TARGET_PATIENCE = 24  # moves: a target that comes no closer in these is given up
GOAL_WORTH, GOAL_PATIENCE = 2.0, 120  # points, moves: such a sprite is a *goal* above this worth; the patience with it
GOAL_GAIN_SCALE, GOAL_DISCOUNT = 0.05, 0.99  # factors: on the way to a goal, for other gains, and per tick for approach
GIVE_UP_DECAY = 0.8  # factor per FORGET_INTERVAL: fades the count of times that a target was given up

# Steps 3 and 7: screen every first move, and confirm the chosen one. Dying at once is a risk of 1.
SCREEN_SHARE, CONFIRM_SHARE = 0.25, 0.5  # shares: for screening, and for sampling the chosen move
RECHECK_SHARE = 0.6  # share: for sampling the other moves again, if the chosen one shows a risk
SCREEN_SAMPLES, CONFIRM_SAMPLES = 12, 64  # samples: of each move, and of the chosen one
DOUBTFUL_SAMPLES = 48  # samples: of each move, once some move has shown a risk short of certain death
FATAL_SAMPLES = 5  # samples: a move that was fatal in all of these is not sampled again
HORIZON_PER_ESCAPE_TICK = 3  # ticks: of the usual horizon, for each tick that an escape must last
MIN_ESCAPE, MAX_ESCAPE = 3, 20  # ticks: the limits of how long an escape must last
ESCAPE_WORK = 40  # work: what the search for an escape may use for each tick that it must last
FIRST_ESCAPE_SEEDS, LATER_ESCAPE_SEEDS = 4, 2  # seeds: that an escape's first move, and each later one, must survive
TRAPPED_RISK = 0.5  # risk: of having no safe next move; less if the avatar can last a while
RISK_TOLERANCE = 0.004  # risk: by how much a move may be riskier than the safest
RISK_STANDARD_ERRORS = 0.5  # standard errors of the safest move's risk: added to that tolerance
TOLERANCE_DELAY, TOLERANCE_RAMP = 200, 100  # stalled ticks: after DELAY, each RAMP adds another RISK_TOLERANCE

# Step 4: evaluate the plan. First its horizon and its number of seeds, then its value.
HORIZON_SCALE = 0.45  # ticks per √work: sets the usual horizon from the budget
USUAL_HORIZONS = (4, 100)  # ticks: the least and greatest usual horizon
STRETCH_STALL = 25  # stalled ticks: after these, the horizon may stretch beyond the usual one
STRETCH_FACTOR = 2  # factor: it stretches to this many times the mean ticks before a setback
SAFE_TICKS_RATE = 0.1  # fraction per move: the step size of that running mean
STRETCH_WORK = 20  # work: the budget that buys one tick of a stretched horizon
MAX_HORIZON = 240  # ticks: the longest stretched horizon
ROOT_WORK_PER_SAMPLE = 16  # √work: the budget that buys one seed at the usual horizon
MIN_SAMPLES, MAX_SAMPLES = 2, 8  # seeds: the limits of how many a plan is played on in a stochastic game
WIN_VALUE, WIN_DISCOUNT = 40.0, 0.997  # points, factor per tick: the value of a win
GAIN_DISCOUNT = 0.98  # factor per tick: discounts gains
FAR_GAINS = 0.1  # points: gains beyond the horizon count only until the plan has this much
GAIN_KNEE = 3.0  # points: gains beyond this count logarithmically, so that no score outweighs a life
NEAR_LOSS, NEAR_DISCOUNT = 40.0, 0.6  # points, factor per tick: the cost of a loss that is too near to react to
FAR_LOSS = 15.0  # points: the further cost of any loss within the horizon
DEFEAT_COST = 5.0  # points: and of one in which the other player wins, so that a draw is better than a defeat
HARM_FADING = 1.2  # exponent: FAR_LOSS and lost points fade by e to this power over the horizon
CAUTION_STALL, MIN_CAUTION = 100, 0.1  # stalled ticks, factor: FAR_LOSS is halved after STALL, and falls to MIN
APPROACH_VALUE, APPROACH_DISCOUNT = 0.08, 0.95  # points per cost, factor per tick: for nearing a target worth 1 or more
ARRIVAL_BONUS = 3.0  # cost: reaching the target counts as this much more approach

# Step 5: best-first search. It expands the node of least priority, which is counted in bits of staleness.
SEARCH_SHARE = 0.6  # share: for a search within one move
SEARCH_WORK, MIN_SEARCH_DEPTH = 25, 10  # work, ticks: the budget per seed that buys a tick of depth; the least depth
SEARCH_INTERVAL, MAX_SEARCH_INTERVAL = 2, 16  # ticks: between searches; it doubles whenever a line is rejected
DEPTH_PRIORITY, DISTANCE_PRIORITY = 0.0002, 0.002  # bits per tick, bits per cost: favour shallow nodes near the target
MAX_DISTANCE = 200  # cost: greater distances to the target count as this
EXACT_DISTANCE, EXACT_DEPTH = 0.001, 0.00001  # points per cost, per tick: taken off a line's gain, if deterministic
NOISY_DISTANCE, NOISY_DEPTH = 0.01, 0.0001  # points per cost, per tick: the same in a stochastic game
NOISY_DISCOUNT = 0.99  # factor per tick: discounts a line's gain in a stochastic game
GAIN_TOLERANCE = 0.001  # points: a line that is played again may gain this much less
REPEATS_PER_WAIT, MAX_EDGE_WAIT = 4, 6  # visits, ticks: NIL is held a tick longer for so many repeats, up to MAX
MAX_HOLD = 64  # ticks: the longest that a move which seems to do nothing is held
FIRST_HOLDS, HOLD_INTERVAL = 16, 64  # moves: of those, the first so many are held that long, then one in so many
NUMEROUS = 24  # sprites: if a type has more, those that lie where they began do not count for novelty

# Step 6: improve the plan by mutation and racing
IMPROVE_SHARE = 0.75  # share: for racing, when the winner is still to be confirmed
PATIENCE, WINNING_PATIENCE = 60, 10  # failed candidates: end the step; the second if the plan wins on every seed
PATIENCE_WORK = 250_000  # work: a larger budget raises the patience in proportion
SETBACK_PATIENCE = 8  # factor: raises the patience if the plan meets a setback, and as much again for each loss
HIGH_PROGRESS_RATE = 0.25  # fraction of ticks with progress: from here, only setbacks in the near half horizon do that
PROGRESS_STEP = 0.02  # fraction per move: the step size of that running rate
MIN_LEAD = 1e-4  # points: by which a candidate must lead to stay in the race
OLD_SEED_WEIGHT = 0.3  # factor: weighs the lead on the seeds that a candidate was picked on, against fresh ones
MAX_RUN, RUN_SKEW = 8, 3  # moves, exponent: an edit covers 1 + MAX_RUN · u ** SKEW moves, for uniform u
EXTRA_DETOURS = 1  # lots: a detour has this many more in the draw than each other kind of mutation, which has one
INSERT_WAIT_ODDS = 3  # one in so many: insertions are of NIL rather than of a random action
IGNORE_SETBACK_ODDS = 3  # one in so many: mutations are not placed just before the plan's setback
SETBACK_REACH, SETBACK_SKEW = 4, 3  # moves, exponent: the others are (setback + REACH) · u ** SKEW moves before it
AT_START_ODDS, POSITION_SKEW = 4, 2  # one in so many, exponent: a mutation is at move 0, or else u ** SKEW of the way
MIN_TAIL = 4  # moves: the shortest new end of a plan
RANDOM_TAIL_ODDS = 4  # one in so many: routes are followed by random moves rather than by waiting
RANDOM_RUN_SCALES = 4  # powers of two: random moves are held for up to 1, 2, 4 or 8 ticks
MAX_ROUTE = 3  # horizons: the longest route
NEW_DETOUR_ODDS, DETOUR_TRIES = 2, 16  # one in so many, draws: detours pick a new place, trying so often for one
SHOT_ODDS = 8  # one in so many: moves are shots, in half of the routes that are tried on the way to a goal
TURN_ODDS = 4  # one in so many: ties in steering go to a random direction rather than straight on
STUCK_CYCLE, MAX_STUCK = 4, 12  # ticks: a stuck avatar lines up and tries USE once a cycle, and gives up after MAX

# Deliberation: one search over many ticks
WAIT_CHECK_SHARE = 0.6  # share: for checking that waiting does no harm
LAST_TICK_SHARE = 0.9  # share: for the search, in the tick at which the wait ends
WAIT_STALL = 60  # stalled ticks: after these it waits in a moving world too; also the pause after a failed attempt
FIRST_WAIT, WAIT_GROWTH = 10, 4  # ticks, factor: the first wait, and how much longer each next one is
MIN_WAIT, MAX_STOCHASTIC_WAIT = 4, 24  # ticks: the shortest wait worth making, and the longest in a stochastic game
WAIT_FRACTION = 0.2  # fraction of the ticks that an idle avatar would survive: the longest wait
LEISURE = 400  # ticks: with chance, it waits without a stall only if an idle avatar would last this long
RETRIES = 2  # attempts: that need no stall, after a solution has failed by chance
OPEN_WAIT_FRACTION = 0.6  # fraction of the ticks that are left: the longest macro search in a world that repeats
SETTLE_ATTEMPTS = 4  # attempts: before a line that scores without winning is taken, since it may ruin a puzzle
LAST_ATTEMPT = 10  # attempts: after these it is taken however much time is left
SETTLE_TIME_LEFT = 0.4  # fraction of the game: and then only with less left
# The attempts that search move by move take these styles in turn: whether novelty is counted apart for each number of
# sprites of each type, and the greed, in bits of staleness forgiven for each doubling of the gain.
SEARCH_STYLES = ((False, 1.0), (True, 2.0), (False, 6.0))

# The macro search. Each queue has a greed, a directness (bits of staleness for each obstacle on the way to a type that
# the avatar has not met), and whether it counts novelty afresh after each step of progress.
MACRO_QUEUES = ((0.0, 0.0, False), (4.0, 0.0, False), (1.0, 1.0, False), (4.0, 2.0, True))
SECOND_VISIT = 3.0  # bits: added to a node's priority for trying the macros that were not new
HASTE = 4.0  # bits: added to a node's priority for each halving of the time that its line leaves
GAIN_LEVELS = 2  # per point: gains are rounded to these for counting novelty apart
MAPPED_CELLS_PER_TICK = 48  # cells: mapping this many counts as one tick of work
MAX_OBSTACLES = 12  # obstacles: more on the way to a type count as this many
MAX_CHANGES = 128  # facts: of one macro, that count for its novelty
PLENTY = 32  # of a resource: more is the same as this much
PASSES_TO_TRUST = 8  # passes: for each surprise, and once more, before a type that the avatar collides with is passable
FIRST_SHOTS = 6  # shots: at each type of obstacle, before it is believed that shots fly over it
TRIES_PER_EFFECT = 8  # tries: a macro with an effect in fewer is always tried
FUTILE_TRIES = 8  # factor: any other is tried √(this · offers) times
BREADTH_GROWTH, MAX_BREADTH = 8, 64  # factors: a search that runs out of nodes begins again with more macros, up to MAX
MAX_PRESS = 24  # ticks: the longest that a direction is held for one step
MACRO_WAIT = 16  # ticks: of the macro that only waits
MAX_SETTLE, SETTLE_STEPS = 120, 4  # ticks, checks: the longest wait after a macro; the checks before they grow rarer
SHOT_LIFE = 8  # ticks: what the avatar made is waited for so long, even if it lies still
MAX_PERIOD, MAX_TRANSIENT = 64, 640  # ticks: the longest period of an idle world, and the longest wait for it to begin

# Memory. Pages that a game never needs are never touched. The numbers of nodes and slots must be powers of two.
MAX_PLAN = 2048  # moves: in a plan
MAX_NODES = 1 << 21  # nodes: in a best-first search
MAX_MACRO_NODES = 1 << 20  # nodes: in a macro search
MAX_MOVES = 32 << 20  # moves: on all edges of the tree of either
RING_BYTES = 48 << 20  # bytes: for the states of its expanded nodes
SHORT_SEARCH_SLOTS = 1 << 17  # slots: in the hash tables of a one-move search, few enough for the processor's cache
STACK_BYTES = 4 << 20  # bytes: for the states of the search for an escape
DEAD_END_SLOTS = 1024  # slots: in that search's hash set of dead ends
CONTEXT_SLOTS = 1024  # slots: in the hash table of how macros turn out, one for each context
GIVE_UP_SLOTS = 4096  # slots: in the hash table of targets that were given up
