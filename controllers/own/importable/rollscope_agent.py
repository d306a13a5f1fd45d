"""An agent's file, as its own worker processes import it. Only they have this folder on their path.

pickle sends a function or a class as the name of its module, and a worker that was not forked imports that name.
"""

import os as _os
import pathlib as _pathlib

if _file := _os.environ.get("ROLLSCOPE_AGENT_FILE"):
    __file__, __doc__ = _file, None
    exec(compile(_pathlib.Path(_file).read_text(encoding="utf-8-sig"), _file, "exec"))
