"""The files that a page of the manual shows."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def write_examples(page, folder):
    """Each Python block that starts with its file's name."""
    blocks = re.findall(r"```python\n(# \w+\.py\n.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    files = {block.split()[1]: block for block in blocks}
    for name, code in files.items():
        (folder / name).write_text(code, encoding="utf-8")
    return files
