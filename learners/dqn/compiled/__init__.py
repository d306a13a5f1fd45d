"""The fully connected network in kernels, for the CPU. It computes what `modules.Mlp` does, and is tested against it.

The default preset learns to play in less time than torch takes to import, and its input is nearly all zeros.
"""

from .network import CompiledLearner, CompiledNetwork, can_compile

__all__ = ["CompiledLearner", "CompiledNetwork", "can_compile"]
