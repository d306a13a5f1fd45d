"""Which pixels drive a choice."""

import numpy as np

from .policy import Policy

_PATCHES = 24  # at most, along each side


def saliency(policy: Policy, stack: np.ndarray, values: np.ndarray) -> np.ndarray:
    """[rows, columns] in [0, 1]: how far the chosen action's lead over the mean moves when a patch is blanked.

    This is occlusion, so it suits any network. `values` is Q for the whole `stack`.
    """
    _, rows, columns = stack.shape
    side = -(-max(rows, columns) // _PATCHES)
    patches = np.add.outer(np.arange(rows) // side * _PATCHES, np.arange(columns) // side)
    inked = np.unique(patches[stack.any(axis=0)])
    changes = np.zeros(_PATCHES**2)
    if len(inked):
        blanked = policy.values(stack * (patches != inked[:, None, None, None]))
        chosen = values.argmax()
        changes[inked] = abs(blanked[:, chosen] - blanked.mean(axis=1) - values[chosen] + values.mean())
    return (changes / (changes.max() or 1))[patches]
