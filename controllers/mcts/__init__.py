"""Open-loop Monte Carlo tree search, plain or with rollouts that a learner biases. See docs/search.md."""

from .biased import MctsEs, MctsEs4, MctsLinearQ, MctsPath, MctsQ
from .controller import Mcts
