"""The manual's pages, which lie beside `app` both in a checkout and in an installed wheel."""

import re
from dataclasses import dataclass
from importlib.metadata import metadata
from pathlib import Path

from ..engine.files import read_text

FOLDER = Path(__file__).parents[1] / "docs"
FIRST_PAGE, GLOSSARY = FOLDER / "start.md", FOLDER / "glossary.md"
README = FOLDER.parent / "README.md"
_LIMIT_BYTES = 2_000_000
_PAGE_LINK = re.compile(r"\]\(docs/([\w-]+\.md)\)")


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


def manual_sections() -> dict[str, list[ManualPage]]:
    """The pages by what a reader wants to do, as the README's table of them has it."""
    table = ManualPage.read(README).text.partition("\n## Manual\n")[2]
    links = {line.split("|")[1].strip(): _PAGE_LINK.findall(line) for line in table.splitlines() if line[:1] == "|"}
    return {aim: [ManualPage.read(FOLDER / name) for name in names] for aim, names in links.items() if names}


def manual_pages() -> list[ManualPage]:
    return [page for pages in manual_sections().values() for page in pages]


def anchor_of(heading: str) -> str:
    """What follows the # in a link to a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
