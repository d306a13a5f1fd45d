"""Which of an agent's imports are done before its process is forked or handed out, so that no game waits for them."""

import ast

from .sources import AgentSources

# These are slow to import, and start no thread and open no device when they are, which a fork could not inherit.
SLOW = frozenset({"torch", "stable_baselines3", "sb3_contrib", "scipy", "sklearn", "pandas"})
_OURS = f"{__name__.partition('.')[0]}.controllers"
_LATE = {"torch.optim": "torch._dynamo", "stable_baselines3": "torch._dynamo"}  # making an optimiser imports it


def preloads(sources: AgentSources) -> list[str]:
    """The modules among those and our controllers that the agent's own modules name."""
    named, waiting, sets_variables = {sources.main}, [sources.main], False
    while waiting:
        if not (source := sources.find(waiting.pop())):
            continue
        for node in ast.walk(source.tree):
            found = []
            if isinstance(node, ast.Import):
                found = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                found = [module := source.imported_by(node), *(f"{module}.{alias.name}" for alias in node.names)]
            elif isinstance(node, ast.Attribute) and node.attr == "optim":
                found = ["torch.optim"] if "torch" in named else []
            sets_variables |= isinstance(node, ast.Attribute) and node.attr in ("environ", "putenv")
            waiting += [name for name in found if name not in named and not _is_wanted(name)]
            named.update(found)
    if sets_variables or "os.environ" in named:  # such as OMP_NUM_THREADS, which a library reads as it is imported
        named = {name for name in named if name.startswith(_OURS)}
    named |= {late for name, late in _LATE.items() if name in named}
    return sorted(name for name in named if _is_wanted(name) and not sources.find(name.partition(".")[0]))


def _is_wanted(module: str) -> bool:
    return module.partition(".")[0] in SLOW or f"{module}.".startswith(f"{_OURS}.")
