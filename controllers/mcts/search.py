"""The search loop, compiled once against `engine.model` for every game and every rollout policy.

With an evolved policy and the knowledge base it is KB Fast-Evo MCTS (Perez, Samothrakis and Lucas, 2014). With a
Q-learned policy it is the search of Chu, Harada and Thawonmas.
"""

from ...engine.kernels import Const, Span, Struct, copy, entry, flag, i32, i64, inline, kernel, part, u8
from ...engine.kernels.dice import Dice, mix, random_below, random_bits
from ...engine.model import RUNNING, WIN, Model, advance, events, load, reseed, save
from ...learners.bias.evolution import Evolution, begin_move, propose, select_survivors
from ...learners.bias.features import sense
from ...learners.bias.knowledge import Knowledge, Mark, knowledge_reward, note_events, set_mark
from ...learners.bias.policy import sample_softmax
from ...learners.bias.q_learning import QLearner, act, learn, note_departure, observe, start_once
from .summary import Summary, absorb, summarise
from .timer import Timer, has_time, wind
from .trails import Tracker, begin_tracking, trace_line, track
from .tree import ROOT, Tree, back_up, branch, expand, plant, select

UNIFORM, EVOLVED, Q_LEARNED = range(3)  # rollout policies
HUGE_REWARD = 1e7  # what GVGAI's agents count for a win


class Search(Struct):
    """One thread's search."""

    model: Model
    dice: Dice
    stream: Const[i64]  # which thread; each turns the same dice into its own
    codes: Span[u8]  # [actions] the action code of each choice
    root: Span[u8]  # room for the state that is searched from
    root_size: i64
    tree: Tree
    path: Span[i32]  # [depth + 1] the nodes of the current iteration
    depth: Const[i64]
    huge_endings: Const[flag]  # whether ±HUGE_REWARD is scaled with the other rewards
    timer: Timer
    ticks: i64
    summary: Summary

    explains: Const[flag]
    tracker: Tracker  # only if it `explains`

    policy: Const[i64]
    knows: Const[flag]  # whether the knowledge base learns and rewards
    knowledge: Knowledge  # this and the marks: only if it `knows` or the policy is not UNIFORM
    start: Mark  # the root
    step: Mark  # the state before a Q-learned move
    evolution: Evolution  # only if the policy is EVOLVED
    learner: QLearner  # only if it is Q_LEARNED


@entry
def think(search: Search, iterations: int, deadline_ns: int) -> tuple[int, int]:
    """Search from the model's state, and fill the summary. Returns the iterations and the ticks that it played."""
    model = search.model
    search.root_size = len(save(model, search.root))
    search.ticks = 0
    plant(search.tree)
    wind(search.timer, deadline_ns)
    if search.explains:
        begin_tracking(search.tracker, model)
    done = 0
    if model.state.status == RUNNING:
        search.dice.state = mix(search.dice.state, search.stream)
        _prepare_learners(search)
        score = model.state.score
        while done < iterations and not search.timer.expired:
            _iterate(search, score)
            done += 1
    _conclude(search)
    return done, search.ticks


@entry
def pool(search: Search, helper: Search) -> None:
    """Add what another thread found from the same state, and fill the summary again."""
    absorb(search.tree, helper.tree, helper.summary)
    if search.explains:
        for cell in range(len(search.tracker.visits)):
            search.tracker.visits[cell] += helper.tracker.visits[cell]
            search.tracker.deaths[cell] += helper.tracker.deaths[cell]
    _conclude(search)


@kernel
def _prepare_learners(search: Search) -> None:
    if search.knows or search.policy != UNIFORM:
        sense(search.knowledge.features, search.model)
        set_mark(search.start, search.knowledge, search.model.state.score)
    if search.policy == EVOLVED:
        begin_move(search.evolution, search.dice)
    elif search.policy == Q_LEARNED:
        start_once(search.learner, search.dice)


@kernel
def _conclude(search: Search) -> None:
    summary = search.summary
    summarise(summary, search.tree, search.dice)
    if search.explains:
        _rewind(search, search.dice.state)  # no draw, so that explaining changes no later move
        trace_line(search.tracker, search.model, part(summary.line, 0, summary.line_length))


@inline
def _rewind(search: Search, seed: int) -> None:
    load(search.model, part(search.root, 0, search.root_size))
    reseed(search.model, seed)


@inline
def _iterate(search: Search, root_score: int) -> None:
    _rewind(search, random_bits(search.dice))
    if search.knows:
        copy(search.start.counts, search.knowledge.counts)
    if search.policy == EVOLVED:
        propose(search.evolution, search.start.distances, search.dice)

    depth, goes_on = _descend(search)
    if goes_on and depth < search.depth:
        _roll_out(search, search.depth - depth)

    ending = _ending(search.model)
    reward = float(search.model.state.score - root_score)
    if search.knows and reward == 0.0 and ending == 0:
        sense(search.knowledge.features, search.model)
        reward = knowledge_reward(search.knowledge, search.start)
    fitness = reward + ending * HUGE_REWARD
    back_up(search.tree, part(search.path, 0, depth + 1), fitness if search.huge_endings else reward, ending)
    if search.policy == EVOLVED:
        select_survivors(search.evolution, fitness)


@inline
def _descend(search: Search) -> tuple[int, bool]:
    """Play down the tree until one node has been added. Returns the moves played, and whether more can follow."""
    tree = search.tree
    node = tree.nodes[ROOT]
    depth, goes_on, added = 0, True, False
    while goes_on and not added and depth < search.depth and branch(tree, node):
        added = node.untried > 0
        choice = expand(tree, node, search.dice) if added else select(tree, node, search.dice)
        depth += 1
        search.path[depth] = node.children + choice
        node = tree.nodes[node.children + choice]
        goes_on = _play(search, choice)
    return depth, goes_on


@inline
def _roll_out(search: Search, moves: int) -> None:
    if search.policy == EVOLVED:
        _roll_out_evolved(search, moves)
    elif search.policy == Q_LEARNED:
        _roll_out_learning(search, moves)
    else:
        while moves > 0 and _play(search, random_below(search.dice, len(search.codes))):
            moves -= 1


@kernel
def _roll_out_evolved(search: Search, moves: int) -> None:
    features, evolution = search.knowledge.features, search.evolution
    for _ in range(moves):
        sense(features, search.model)
        if not _play(search, sample_softmax(evolution.trial, features.distances, evolution.odds, search.dice)):
            break


@kernel
def _roll_out_learning(search: Search, moves: int) -> None:
    """Algorithm 1 of Chu, Harada and Thawonmas."""
    model, features, learner = search.model, search.knowledge.features, search.learner
    sense(features, model)
    observe(learner, features, model)
    for _ in range(moves):
        set_mark(search.step, search.knowledge, model.state.score)
        note_departure(learner)
        choice = act(learner, search.dice)
        goes_on = _play(search, choice)
        sense(features, model)
        observe(learner, features, model)
        learn(learner, choice, _step_reward(search), model.state.status != RUNNING, search.dice)
        if not goes_on:
            break


@inline
def _step_reward(search: Search) -> float:
    state = search.model.state
    if state.status != RUNNING:
        return _ending(search.model) * search.learner.ending_reward
    if search.knows and state.score == search.step.score:
        return knowledge_reward(search.knowledge, search.step)
    return float(state.score - search.step.score)


@inline
def _play(search: Search, choice: int) -> bool:
    """Simulate one tick. False if the game has ended or the time has."""
    model = search.model
    score = model.state.score
    status = advance(model, search.codes[choice])
    search.ticks += 1
    if search.knows and model.state.event_count:
        note_events(search.knowledge, events(model), model.state.score - score)
    if search.explains:
        track(search.tracker, model)
    return has_time(search.timer) and status == RUNNING


@inline
def _ending(model: Model) -> int:
    """1 for a win, −1 for a loss and 0 while the game runs."""
    status = model.state.status
    return 0 if status == RUNNING else 1 if status == WIN else -1
