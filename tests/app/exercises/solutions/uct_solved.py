"""It goes beside the starter, and fills in that file's methods."""

import math
import random

from uct import EXPLORATION, Node, Uct


class Solved(Uct):
    def expand(self, node, actions):
        action = random.choice([action for action in actions if action not in node.children])
        node.children[action] = Node()
        return action

    def select(self, node):
        def ucb1(action):
            child = node.children[action]
            return child.total / child.visits + EXPLORATION * math.sqrt(math.log(node.visits) / child.visits)

        return max(node.children, key=ucb1)

    def roll_out(self, state, moves):
        for _ in range(moves):
            if state.status == "running":
                state.step(random.choice(state.game.actions))

    def back_up(self, path, reward):
        for node in path:
            node.visits += 1
            node.total += reward
