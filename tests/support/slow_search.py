"""The five searches again, slowly and obviously, on the public `State`.

They draw the same random numbers in the same order as the compiled ones, so every visit count and weight can be compared.
"""

import math
from collections import defaultdict

FEATURE_CATEGORIES = ("npc", "resource", "movable", "portal")


class Rng:
    """SplitMix64."""

    def __init__(self, state):
        self.state = state

    def bits(self):
        self.state = z = (self.state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    def below(self, count):
        return (self.bits() >> 32) * count >> 32

    def unit(self):
        return (self.bits() >> 11) / 2**53

    def normal(self):
        return math.sqrt(-2 * math.log(1 - self.unit())) * math.cos(2 * math.pi * self.unit())


class Node:
    def __init__(self):
        self.children, self.rewards, self.endings = {}, [], 0


def ending_of(state):
    return {"running": 0, "win": 1, "loss": -1}[state.status]


class SlowMcts:
    def __init__(self, game, seed, settings):
        self.game, self.settings, self.actions, self.rng = game, settings, game.actions, Rng(seed)
        self.depth = settings.depth or game.horizon

    def decide(self, state):
        self.rng.state = self.rng.bits()
        self.begin_move(state)
        self.root = Node()
        for _ in range(self.settings.iterations):
            self.iterate(state.fork(self.rng.bits()))
        first = self.rng.below(len(self.actions))
        tried = [action for action in self.actions[first:] + self.actions[:first] if action in self.root.children]
        return max(tried, key=lambda a: (len(self.root.children[a].rewards), self.value(self.root.children[a])))

    def iterate(self, state):
        start, path = state.copy(), [self.root]
        self.begin_play_out(start)
        while state.status == "running" and len(path) <= self.depth:
            untried = [action for action in self.actions if action not in path[-1].children]
            action = untried[self.rng.below(len(untried))] if untried else self.ucb1(path[-1])
            path.append(path[-1].children.setdefault(action, Node()))
            self.play(state, action)
            if untried:
                break
        while state.status == "running" and state.tick - start.tick < self.depth:
            self.rollout_move(state)
        reward = self.judge(start, state)
        for node in path:
            node.rewards.append(reward + (1e7 * ending_of(state) if self.settings.ending_weight is None else 0))
            node.endings += ending_of(state)
        self.end_play_out(reward + 1e7 * ending_of(state))

    def value(self, node):
        low, high, visits = min(self.root.rewards), max(self.root.rewards), len(node.rewards)
        scaled = (sum(node.rewards) / visits - low) / (high - low) if high > low else 0.5
        return scaled + (self.settings.ending_weight or 0) * node.endings / visits

    def ucb1(self, node):
        noise, bounds = self.rng.bits(), {}
        for place, action in enumerate(self.actions):
            child = node.children[action]
            bonus = self.settings.exploration * math.sqrt(math.log(len(node.rewards)) / len(child.rewards))
            bounds[action] = self.value(child) + bonus + (noise >> 10 * place) % 1024 / 2**48
        return max(bounds, key=bounds.get)

    def play(self, state, action):
        state.step(action)

    def rollout_move(self, state):
        self.play(state, self.actions[self.rng.below(len(self.actions))])

    def judge(self, start, end):
        return end.score - start.score

    def begin_move(self, state):
        pass

    def begin_play_out(self, state):
        pass

    def end_play_out(self, fitness):
        pass


class SlowInformed(SlowMcts):
    def __init__(self, game, seed, settings):
        super().__init__(game, seed, settings)
        usable = [kind for kind in game.types if kind.occurs and not kind.hidden]
        self.types = [kind.name for kind in usable if kind.category.name.lower() in FEATURE_CATEGORIES]
        self.diagonal = math.hypot(game.width, game.height) * game.block
        self.counts, self.gains = defaultdict(int), defaultdict(int)

    def offsets(self, state):
        nearest, avatar, seen = {}, state.avatar, state.observe()
        for category in FEATURE_CATEGORIES:
            for sprite in seen[category]:
                nearest.setdefault(sprite.type, (sprite.x - avatar.x, sprite.y - avatar.y))
        return {name: nearest[name] for name in self.types if name in nearest}

    def distances(self, state):
        offsets = self.offsets(state).items()
        return {name: math.sqrt(dx * dx + dy * dy) * (1 / self.diagonal) for name, (dx, dy) in offsets}

    def play(self, state, action):
        score = state.score
        state.step(action)
        for name in {event.passive_type for event in state.events()} & set(self.types):
            self.counts[name] += 1
            self.gains[name] += state.score - score

    def begin_play_out(self, state):
        self.counts_at_start = self.counts.copy()

    def judge(self, start, end):
        return self.reward(start, end, self.counts_at_start)

    def reward(self, start, end, known):
        if end.score != start.score or end.status != "running" or not self.settings.knowledge:
            return end.score - start.score
        delta_z = sum((self.counts[i] - known[i]) / known[i] if known[i] else self.counts[i] for i in self.types)
        before, after = self.distances(start), self.distances(end)
        wanted = [i for i in before if i in after and before[i] > 0 and (known[i] == 0 or self.gains[i] > 0)]
        return 0.66 * delta_z + 0.33 * sum(1 - after[i] / before[i] for i in wanted)

    def drawn_weights(self, inputs):
        return {(j, a): self.settings.start_spread * self.rng.normal() for a in self.actions for j in inputs}


class SlowEs(SlowInformed):
    size = 1
    moves = 0

    def begin_move(self, state):
        period = self.settings.restart_ticks
        restart = self.moves % period == 0 if period else self.moves == 0
        if restart:
            self.parents = [self.drawn_weights(self.types) for _ in range(self.size)]
        if restart or self.settings.rescore:
            self.fitness, self.sigma = [], self.settings.sigma
        self.moves += 1

    def begin_play_out(self, state):
        super().begin_play_out(state)
        if len(self.fitness) < self.size:
            self.trial = self.parents[len(self.fitness)]
            return
        self.trial = dict(self.parents[0])
        if self.size > 1:
            first = self.rng.below(self.size)
            pair = (self.parents[first], self.parents[(first + 1 + self.rng.below(self.size - 1)) % self.size])
            self.trial = {key: pair[self.rng.below(2)][key] for key in self.trial}
        present, limit = self.distances(state), self.settings.max_weight
        for key in self.trial:
            if key[0] in present:
                self.trial[key] = min(max(self.trial[key] + self.sigma * self.rng.normal(), -limit), limit)

    def rollout_move(self, state):
        features = self.distances(state)
        odds = [math.exp(sum(self.trial[j, a] * f for j, f in features.items())) for a in self.actions]
        drawn = self.rng.unit() * sum(odds)
        self.play(state, next(a for place, a in enumerate(self.actions) if drawn < sum(odds[: place + 1])))

    def end_play_out(self, fitness):
        if len(self.fitness) < self.size:
            self.fitness.append(fitness)
        elif fitness >= min(self.fitness):
            worst = self.fitness.index(min(self.fitness))
            self.parents[worst], self.fitness[worst] = self.trial, fitness
            self.sigma = min(self.sigma * 1.02, 1)
        else:
            self.sigma /= 1.02

    @property
    def weights(self):
        return self.parents[self.fitness.index(max(self.fitness))]


class SlowEs4(SlowEs):
    size = 4


class SlowQ(SlowInformed):
    weights = None

    def input_names(self):
        return self.types

    def inputs(self, state):
        return self.distances(state)

    def begin_move(self, state):
        if self.weights is None:
            self.weights = self.drawn_weights(self.input_names())
            self.target, self.memory, self.order, self.steps = dict(self.weights), {}, [], 0

    def q(self, weights, inputs, action):
        return sum(weights[j, action] * f for j, f in inputs.items())

    def greedy(self, inputs):
        tied = []
        for action in self.actions:
            if not tied or self.q(self.weights, inputs, action) > self.q(self.weights, inputs, tied[0]):
                best, tied = action, [action]
            elif self.q(self.weights, inputs, action) == self.q(self.weights, inputs, tied[0]):
                tied.append(action)
                best = action if self.rng.below(len(tied)) == 0 else best
        return best

    def rollout_move(self, state):
        before, known, inputs = state.copy(), self.counts.copy(), self.inputs(state)
        explores = self.rng.unit() < 0.1
        action = self.actions[self.rng.below(len(self.actions))] if explores else self.greedy(inputs)
        self.play(state, action)
        reward = 10 * ending_of(state) or self.reward(before, state, known)
        self.memory[self.steps % 50] = (inputs, action, reward, self.inputs(state), state.status != "running")
        self.order += [self.steps] if self.steps < 50 else []
        for drawn in range(min(10, len(self.memory))):
            pick = drawn + self.rng.below(len(self.memory) - drawn)
            self.order[drawn], self.order[pick] = self.order[pick], self.order[drawn]
            self.update(*self.memory[self.order[drawn]])
        self.steps += 1
        if self.steps % self.settings.target_period == 0:
            self.target = dict(self.weights)

    def update(self, before, action, reward, after, done):
        best = self.greedy(after)
        for j in before:
            future = 0 if done or j not in after else self.settings.discount * self.target[j, best]
            self.weights[j, action] += 0.1 * (reward + future - self.weights[j, action])


class SlowLinearQ(SlowQ):
    def input_names(self):
        return ["constant", *(f"{name} {axis}" for name in self.types for axis in ("dx", "dy"))]

    def inputs(self, state):
        inputs = {"constant": 1.0}
        for name, (dx, dy) in self.offsets(state).items():
            inputs |= {f"{name} dx": dx * (1 / self.diagonal), f"{name} dy": dy * (1 / self.diagonal)}
        return inputs

    def update(self, before, action, reward, after, done):
        future = 0 if done else 0.9 * self.q(self.target, after, self.greedy(after))
        error = reward - self.q(self.weights, before, action) + future
        for j, f in before.items():
            self.weights[j, action] += 0.1 * error / max(1, sum(f * f for f in before.values())) * f


SLOW = {"mcts": SlowMcts, "mcts-es": SlowEs, "mcts-es4": SlowEs4, "mcts-q": SlowQ, "mcts-linear-q": SlowLinearQ}
