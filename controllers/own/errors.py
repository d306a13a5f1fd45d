"""What goes wrong in a user's agent."""

from ...engine import RollscopeError

RUNS_CODE = "Loading an agent runs its code, which can do anything that you can. Load only agents that you trust."


class AgentError(RollscopeError):
    """An agent could not be loaded, raised an exception, crashed or returned nonsense."""

    def __init__(self, summary: str, traceback: str = "") -> None:
        super().__init__(summary, traceback)
        self.summary = summary
        self.traceback = traceback  # of the agent's own code

    def __str__(self) -> str:
        return f"{self.summary}\n\n{self.traceback}".rstrip()


class AgentTimeout(AgentError):
    """An agent did not answer in time, or simulated more ticks than its budget."""
