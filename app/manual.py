"""The manual's pages, which lie beside `app` both in a checkout and in an installed wheel."""

import re
from dataclasses import dataclass
from importlib.metadata import metadata
from pathlib import Path

from ..engine.files import read_text

FOLDER = Path(__file__).parents[1] / "docs"
FIRST_PAGE, GLOSSARY = FOLDER / "workbench.md", FOLDER / "glossary.md"
README = FOLDER.parent / "README.md"
_LIMIT_BYTES = 2_000_000


@dataclass(frozen=True)
class ManualPage:
    path: Path
    text: str  # Markdown

    @classmethod
    def read(cls, path: Path) -> "ManualPage":
        """A source file that the manual links to is shown as code. A wheel has the README only in its metadata."""
        if path == README and not path.exists():
            return cls(path, metadata("rollscope")["Description"] or "")
        text = read_text(path, _LIMIT_BYTES)
        return cls(path, text if path.suffix == ".md" else f"# {path.name}\n\n````\n{text}\n````\n")

    @property
    def title(self) -> str:
        heading = re.search(r"^# (.+)", self.text, re.MULTILINE)
        return heading[1].replace("`", "") if heading else self.path.stem


def manual_pages() -> list[ManualPage]:
    """The page on the window and the glossary, and then the rest by title."""
    pages = [ManualPage.read(path) for path in FOLDER.glob("*.md")]
    order = {FIRST_PAGE: 0, GLOSSARY: 1}
    return sorted(pages, key=lambda page: (order.get(page.path, 2), page.title.lower().removeprefix("the ")))


def anchor_of(heading: str) -> str:
    """What follows the # in a link to a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
