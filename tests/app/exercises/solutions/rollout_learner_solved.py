"""It goes beside the starter, and fills in that file's methods."""

import math

from rollout_learner import Directions, Reinforce, RolloutLearner

from rollscope.controllers.kit import Evaluator, Simulation, compiled, dot, row


class SolvedReinforce(Reinforce):
    @compiled
    def fill_chances(self) -> None:
        actions, largest, total = len(self.chances), -math.inf, 0.0
        for action in range(actions):
            self.chances[action] = dot(row(self.weights, action, len(self.seen)), self.seen)
            largest = max(largest, self.chances[action])
        for action in range(actions):
            self.chances[action] = math.exp(self.chances[action] - largest)
            total += self.chances[action]
        for action in range(actions):
            self.chances[action] /= total

    @compiled
    def learn_step(self, simulation: Simulation, played: int) -> None:
        for action in range(len(self.chances)):
            gradient = row(self.gradient, action, len(self.seen))
            for feature in range(len(self.seen)):
                gradient[feature] += ((action == played) - self.chances[action]) * self.seen[feature]

    @compiled
    def update_weights(self, advantage: float) -> None:
        for index in range(len(self.weights)):
            self.weights[index] += self.alpha * advantage * self.gradient[index]


class Solved(RolloutLearner):
    def new_parts(self):
        return SolvedReinforce(Directions(self.game), self.actions), Evaluator()
