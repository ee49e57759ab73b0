"""What the manual refers to exists."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from pages import ROOT, each_page, sources, spans, tokens


@cache
def anchors(page):
    """As GitHub makes them of the headings."""
    found = set()
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(span.content for span in heading.children)
            anchor = stem = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            number = 0
            while anchor in found:
                number += 1
                anchor = f"{stem}-{number}"
            found.add(anchor)
    return found


def resolves(page, link):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = (page.parent / unquote(url.path)).resolve() if url.path else page
    return target.exists() and (not url.fragment or unquote(url.fragment) in anchors(target))


@each_page
def test_links_and_their_anchors_resolve(page):
    links = [
        span.attrGet("href") or span.attrGet("src") for span in spans(page, "link_open", "image")
    ]
    assert [link for link in links if not resolves(page, link)] == []


def words_of(paths):
    return set(re.findall(r"\w+", " ".join(path.read_text(errors="replace") for path in paths)))


def quoted_names(page, pattern):
    return {
        span.content for span in spans(page, "code_inline") if re.fullmatch(pattern, span.content)
    }


@pytest.fixture(scope="module")
def known():
    return words_of(
        sources("*.[ch]", "*.[ch]pp", "*.py", "*.sh", "*.cmake", "*.in", "*.txt", "dev")
    )


@each_page
def test_axles_names_are_in_the_sources(page, known):
    assert quoted_names(page, r"axle(_[a-z0-9]+)+|AXLE(_[A-Z0-9]+)+") - known == set()


def test_cudas_names_are_in_its_headers():
    if not (folder := os.environ["CUDA_INCLUDE_DIR"]):
        pytest.skip("the CUDA toolkit was not found")
    headers = [Path(folder, name) for name in ("cuda.h", "cuda_runtime_api.h", "driver_types.h")]
    names = quoted_names(ROOT / "docs/embedding.md", r"cu(da)?[A-Z]\w+")
    assert names
    assert names - words_of(headers) == set()


def test_the_reference_is_that_of_the_headers():
    reference = (ROOT / "docs/api.md").read_text()
    fresh = subprocess.check_output([sys.executable, ROOT / "tools/write_reference.py"], text=True)
    if reference != fresh:
        pytest.fail("docs/api.md is stale: run ./dev format")

    headers = " ".join(path.read_text() for path in ROOT.glob("include/axle/*.h"))
    functions = set(re.findall(r"^AXLE_API\b[^(]*\b(\w+)\(", headers, re.MULTILINE))
    headings = " ".join(re.findall("^### .*", reference, re.MULTILINE))
    assert functions - set(re.findall(r"\w+", headings)) == set()
