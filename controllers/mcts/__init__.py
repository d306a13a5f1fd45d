"""Open-loop Monte Carlo tree search, plain or with rollouts that a learner biases. See docs/search.md."""

from .controller import Mcts, MctsEs, MctsEs4, MctsLinearQ, MctsQ
