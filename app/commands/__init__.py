"""One module for each command, with `configure(parser)` and `run(arguments) -> exit status`.

A module's docstring is its help. Only the command that is run is imported.
"""
