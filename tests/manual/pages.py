"""The pages of the manual, parsed."""

from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def tokens(page: Path) -> list[Token]:
    return MarkdownIt().enable("table").parse(page.read_text())


def spans(page: Path, *types: str) -> list[Token]:
    """Gives the parts of the running text that have those types."""
    return [span for token in tokens(page) for span in token.children or [] if span.type in types]


def blocks(*languages: str) -> dict[str, str]:
    """Gives the blocks of code in those languages, by their page and the line of their fence."""
    return {
        f"{page.relative_to(ROOT)}:{token.map[0] + 1}": token.content
        for page in PAGES
        for token in tokens(page)
        if token.type == "fence" and token.info.strip() in languages
    }


def sources(*patterns: str) -> list[Path]:
    """Gives the project's files with such names, but for these tests' own."""
    folders = ["backends", "bindings", "cmake", "examples", "include", "src", "tests", "tools"]
    found = [ROOT.glob(pattern) for pattern in patterns]
    found += [(ROOT / folder).rglob(pattern) for folder in folders for pattern in patterns]
    return [path for paths in found for path in paths if path.parent != Path(__file__).parent]
