"""It goes beside the starter, and fills in that file's methods."""

from look_ahead import DISCOUNT, ENDING, LookAhead


class Solved(LookAhead):
    def reward(self, before, after):
        return after.score - before.score + {"win": ENDING, "running": 0, "loss": -ENDING}[after.status]

    def value(self, state, action, depth):
        after = state.copy()
        after.step(action)
        reward = self.reward(state, after)
        if after.status != "running" or depth == 1:
            return reward
        return reward + DISCOUNT * max(self.value(after, following, depth - 1) for following in state.game.actions)
