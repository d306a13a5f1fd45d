"""The search loop, compiled once for every game, rollout policy and leaf evaluator."""

from ...engine.kernels import (
    Const,
    Span,
    Struct,
    entry,
    flag,
    i32,
    i64,
    inline,
    kernel,
    part,
    scalar_entry,
    u8,
    view_like,
)
from ...engine.kernels.rng import mix, random_bits
from ...engine.model import RUNNING, advance, load, other_points, outcome, reseed, save
from ...learners.bias import Evaluator, RolloutPolicy, Simulation
from .kept_states import NOT_TRIED, KeptStates, is_worth_keeping, keep, state_at
from .playout_log import PlayoutLog, log_move
from .summary import TreeSummary, absorb, summarise
from .timer import SearchTimer, has_time, start_timer
from .trails import Tracker, begin_tracking, cell_of, trace_line, track
from .tree import ROOT, SearchTree, TreeNode, back_up, branch, expand, reset, select, select_by_prior

HUGE_REWARD = 1e7  # what GVGAI's agents count for a win


class Search(Struct):
    """One thread's search."""

    simulation: Simulation
    policy: RolloutPolicy
    evaluator: Evaluator
    stream: Const[i64]  # which thread; each turns the same random state into its own
    root: Span[u8]  # room for the state that is searched from
    root_size: i64
    root_points: i64  # its `other_points`
    tree: SearchTree
    kept: KeptStates
    path: Span[i32]  # [depth + 1] the nodes of the current iteration
    depth: Const[i64]
    huge_endings: Const[flag]  # whether ±HUGE_REWARD is scaled with the other rewards
    timer: SearchTimer
    ticks: i64
    summary: TreeSummary
    explains: Const[flag]
    tracker: Tracker  # only if it `explains`
    log: PlayoutLog  # likewise
    resumes: Const[flag]  # whether `think` goes on with the last search, as if that had never stopped
    paused_rng: i64  # the random state after its last iteration


@scalar_entry
def think(search: Search, iterations: int, max_ticks: int, deadline_ns: int) -> tuple[int, int]:
    """Search from the model's state, and fill the summary. Returns the iterations and the ticks that it played."""
    is_running = search.simulation.model.state.status == RUNNING
    start_timer(search.timer, deadline_ns, max_ticks)
    if search.resumes:
        search.simulation.rng.state = search.paused_rng
    else:
        _begin(search)
    done = 0
    while is_running and done < iterations and not search.timer.expired:
        _iterate(search)
        done += 1
    search.paused_rng = search.simulation.rng.state
    _conclude(search)
    return done, search.ticks


@entry
def merge(search: Search, helper: Search) -> None:
    """Add what another thread found from the same state, and fill the summary again."""
    absorb(search.tree, helper.tree, helper.summary)
    if search.explains:
        for cell in range(len(search.tracker.visits)):
            search.tracker.visits[cell] += helper.tracker.visits[cell]
            search.tracker.deaths[cell] += helper.tracker.deaths[cell]
    _conclude(search)


@kernel
def _begin(search: Search) -> None:
    simulation, model = search.simulation, search.simulation.model
    search.root_size = len(save(model, search.root))
    search.root_points, search.ticks = other_points(model), 0
    reset(search.tree)
    search.kept.count = 0
    if search.explains:
        begin_tracking(search.tracker, model)
    if model.state.status == RUNNING:
        simulation.rng.state = mix(simulation.rng.state, search.stream)
        _rewind(search, simulation.rng.state)  # no part ever sees the real game's random state
        search.evaluator.mark(search.evaluator, simulation)
        search.policy.begin_move(search.policy, simulation)


@kernel
def _conclude(search: Search) -> None:
    summary, simulation = search.summary, search.simulation
    summarise(summary, search.tree, simulation.rng)
    if search.explains:
        _rewind(search, simulation.rng.state)  # no draw, so that explaining changes no later move
        trace_line(search.tracker, simulation.model, part(summary.line, 0, summary.line_length))


@inline
def _start_from(search: Search, state: Span[u8], seed: int) -> None:
    load(search.simulation.model, state)
    reseed(search.simulation.model, seed)
    search.simulation.version += 1


@inline
def _rewind(search: Search, seed: int) -> None:
    _start_from(search, part(search.root, 0, search.root_size), seed)


@inline
def begin_playout(search: Search, seed: int) -> None:
    _rewind(search, seed)
    search.evaluator.begin_playout(search.evaluator, search.simulation)
    search.policy.begin_playout(search.policy, search.simulation)


@inline
def _iterate(search: Search) -> None:
    simulation, policy, evaluator = search.simulation, search.policy, search.evaluator
    seed = random_bits(simulation.rng)
    begin_playout(search, seed)

    depth, goes_on = _descend(search, seed)
    if goes_on:
        _roll_out(search, search.depth - depth)

    reward, ending = evaluator.evaluate(evaluator, simulation), outcome(simulation.model)
    reward += other_points(simulation.model) - search.root_points
    fitness = reward + ending * HUGE_REWARD
    credited = fitness if search.huge_endings else reward
    back_up(search.tree, part(search.path, 0, depth + 1), credited, ending)
    policy.learn_playout(policy, simulation, fitness)
    if search.explains:
        search.log.seed, search.log.reward = seed, credited


@inline
def _descend(search: Search, seed: int) -> tuple[int, bool]:
    """Play down the tree until one node has been added. Returns the moves played, and whether more can follow."""
    tree = search.tree
    node = tree.nodes[ROOT]
    depth, goes_on, added = 0, True, False
    recalled = 0  # the kept state that the descent has reached, and that the model does not hold yet
    while goes_on and not added and depth < search.depth and branch(tree, node):
        choice = _choose_child(search, node)
        depth += 1
        search.path[depth] = node.children + choice
        node = tree.nodes[node.children + choice]
        added = node.visits == 0
        if node.kept > 0:
            recalled, goes_on = node.kept, _recall(search, node.kept)
            continue
        _catch_up(search, recalled, seed)
        goes_on = _play(search, choice)
        if (depth == 1 or recalled) and goes_on:
            _try_to_keep(search, node, seed)
        recalled = 0
    _catch_up(search, recalled, seed)
    return depth, goes_on


@inline
def _try_to_keep(search: Search, node: TreeNode, seed: int) -> None:
    """For a node that has just been played to from the root or from a kept state."""
    if node.kept == NOT_TRIED and is_worth_keeping(search.kept, node.visits):
        model = search.simulation.model
        node.kept = keep(search.kept, model, seed, cell_of(search.tracker, model) if search.explains else 0)


@inline
def _recall(search: Search, number: int) -> bool:
    """In place of `_play`, for a tick that leads to a kept state. It counts alike, so a budget buys the same search."""
    search.ticks += 1
    search.simulation.model.ticks_simulated += 1
    if search.explains:
        search.tracker.visits[search.kept.states[number].cell] += 1
    return has_time(search.timer)


@inline
def _catch_up(search: Search, recalled: int, seed: int) -> None:
    if recalled:
        _start_from(search, view_like(state_at(search.kept, recalled), search.root), seed)


@inline
def _choose_child(search: Search, node: TreeNode) -> int:
    tree, rng = search.tree, search.simulation.rng
    if len(tree.priors) == 0:
        return expand(tree, node, rng) if node.untried > 0 else select(tree, node, rng)
    if node.untried > 0:  # the first descent through it
        node.untried = 0
        search.evaluator.fill_priors(
            search.evaluator, search.simulation, part(tree.priors, node.children, tree.actions)
        )
    return select_by_prior(tree, node)


@inline
def _roll_out(search: Search, moves: int) -> None:
    simulation, policy = search.simulation, search.policy
    for _ in range(moves):
        choice = rollout_choice(search)
        goes_on = _play(search, choice)
        policy.learn_step(policy, simulation, choice)
        if not goes_on:
            break


@inline
def rollout_choice(search: Search) -> int:
    choice = search.policy.choose(search.policy, search.simulation)
    if not 0 <= choice < len(search.simulation.codes):
        raise IndexError("the rollout policy chose an action that the game does not have")
    return choice


@inline
def play_tick(search: Search, choice: int) -> int:
    """Simulate one tick, show it to the evaluator, and return the game's status."""
    simulation, model = search.simulation, search.simulation.model
    score = model.state.score
    status = advance(model, simulation.codes[choice])
    simulation.version += 1
    if model.state.event_count:
        search.evaluator.learn_events(search.evaluator, simulation, model.state.score - score)
    search.evaluator.after_tick(search.evaluator, simulation, choice)
    return status


@inline
def _play(search: Search, choice: int) -> bool:
    """Play and count one tick of an iteration. False if the game has ended or the budget has."""
    status = play_tick(search, choice)
    search.ticks += 1
    if search.explains:
        track(search.tracker, search.simulation.model)
        if search.log.is_open:
            log_move(search.log, search.tree, search.path, choice)
    return has_time(search.timer) and status == RUNNING
