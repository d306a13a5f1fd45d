"""Windows' refusal to change a file that another program has open, on any system."""

import errno
from pathlib import Path


def held_open(monkeypatch, *patterns):
    """Files that match cannot be replaced, moved, deleted or written to, until the returned set is cleared."""
    held = set(patterns)

    def guard(method, changed_paths):
        real = getattr(Path, method)

        def guarded(*arguments, **options):
            for path in map(Path, changed_paths(*arguments, **options)):
                if any(map(path.match, held)) and path.exists():
                    raise PermissionError(errno.EACCES, "Access is denied", str(path))
            return real(*arguments, **options)

        monkeypatch.setattr(Path, method, guarded)

    guard("replace", lambda source, target: (source, target))
    guard("unlink", lambda path, **_: (path,))
    guard("open", lambda path, mode="r", *_, **__: (path,) if set(mode) & set("wa+") else ())
    monkeypatch.setattr("rollscope.engine.files._PAUSES_S", (0.0,))
    return held
