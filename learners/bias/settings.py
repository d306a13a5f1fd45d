"""The learners' settings. A controller's settings combine those of its parts."""

from dataclasses import dataclass

from ...engine.settings import setting

MAX_SIGMA = 1.0  # every tie is a success, so σ would overflow wherever all play-outs score alike


@dataclass(frozen=True)
class ProgressSettings:
    pull: float = setting(0.1, "In the progress reward: the points for a step towards the target.", 0, 100)
    wariness: float = setting(0.05, "In the progress reward: the cost of a step towards a deadly NPC nearby.", 0, 100)
    patience: float = setting(0.35, "In the progress reward: what a play-out's end counts, against its start.", 0, 1)


@dataclass(frozen=True)
class KnowledgeSettings(ProgressSettings):
    features: str = setting(
        "distances",
        "What the rollout policy sees of the nearest sprite of each type: its straight distance, its signed offset, or "
        "what each action does to the path to it. A change starts the learning afresh.",
        choices=("distances", "offsets", "path"),
    )
    knowledge: bool = setting(
        True, "Where the score does not change, reward new collisions and nearing what is unknown or has paid."
    )
    reward: str = setting(
        "straight",
        "The knowledge reward: the paper's formula on straight or on walking distances, or the progress of each tick "
        "towards what is most worth reaching. A change starts the learning afresh.",
        choices=("straight", "walking", "progress"),
    )
    curiosity: float = setting(0.66, "α: the reward for collisions with types that have seldom been hit.", 0, 100)
    approach: float = setting(0.33, "β: the reward for nearing types that are unknown or have paid.", 0, 100)
    distance_unit: str = setting(
        "diagonal",
        "The unit of the features: the level's diagonal, a cell or a pixel. A smaller one makes weights count more.",
        choices=("diagonal", "cell", "pixel"),
    )


@dataclass(frozen=True)
class EvolutionSettings:
    evolution: bool = setting(True, "Bias the rollouts by evolved weights. Without it they are uniformly random.")
    restart_ticks: int = setting(
        0, "Draw new weights after this many moves: 0 is never, and 1 is at every tick.", 0, 1_000_000
    )
    rescore: bool = setting(
        True, "Score the parents and restart σ at every tick. Without it, one lucky play-out can block every child."
    )
    sigma: float = setting(
        0.1, "σ: the first size of a mutation. It grows on success and shrinks on failure.", 0, MAX_SIGMA
    )
    start_spread: float = setting(1.0, "The standard deviation of new weights, at the start or a restart.", 0, 100)
    max_weight: float = setting(10.0, "The largest size of a weight, so that mutation can still undo it.", 0, 1_000_000)


@dataclass(frozen=True)
class QLearningSettings:
    epsilon: float = setting(0.1, "ε: the share of rollout moves that are random.", 0, 1)
    learning_rate: float = setting(0.1, "α: how far one update moves a weight towards its target.", 0, 1)
    discount: float = setting(1.0, "γ: the worth of the next move's value. The paper's is 1.", 0, 1)
    memory: int = setting(50, "How many of the latest transitions are kept. A change empties the memory.", 1, 10_000)
    batch: int = setting(10, "How many transitions are replayed after each rollout move.", 1, 1_000)
    target_period: int = setting(500, "C: rollout moves between copies of the weights to the target.", 1, 100_000_000)
    ending_reward: float = setting(
        10.0, "The reward of a move that wins, and the cost of one that loses.", 0, 10_000_000
    )
    start_spread: float = setting(0.0, "The standard deviation of the first weights.", 0, 100, live=False)


@dataclass(frozen=True)
class PathLearningSettings(ProgressSettings):
    epsilon: float = setting(0.2, "ε: the share of rollout moves that are random.", 0, 1)
    learning_rate: float = setting(0.01, "α: how far one update moves a weight towards its target.", 0, 1)
    ending_reward: float = setting(
        2.0, "What the weights count for a move that wins, and against one that loses.", 0, 1000
    )
