"""Users' own agents, each in a child process. `controller` is the parent's side, and `child` the agent's."""
