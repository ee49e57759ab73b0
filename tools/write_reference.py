"""Prints docs/api.md: the public headers, with each comment that stands alone turned into prose."""

import re
from pathlib import Path

HEADERS = Path(__file__).resolve().parent.parent / "include" / "axle"

# In the order of reading. Any other header follows these.
FIRST = [
    "axle",
    "base",
    "runtime",
    "device",
    "memory",
    "stream",
    "event",
    "module",
    "pool",
    "graph",
]

PREFACE = """\
# API reference

`./dev format` writes this page from [the headers](../include/axle/axle.h). Marks such as (P7) name
[a rule](rules.md). `axle/kernel.h` has [a page of its own](kernels.md).
"""

# Guards, includes, the C++ wrapper and words for the formatter.
SCAFFOLD = re.compile(
    r"^#ifdef __cplusplus\n.*\n#endif\n|^#ifndef (\w+_H)\n#define \1\n|^#endif\n\Z"
    r"|^#include .*\n|^/\* clang-format \w+ \*/\n",
    re.MULTILINE,
)
COMMENT = re.compile(r"^/\* (.*?)\s\*/\n", re.MULTILINE | re.DOTALL)
FUNCTION = re.compile(r"^AXLE_API [^(]*?(\w+)\(", re.MULTILINE)
TYPE = re.compile(r"^typedef [^{;]*?(\w+)(?: \{|\)\(|;)", re.MULTILINE)
FAMILY = re.compile(r"(AXLE_\w+_)\w+(?: \1\w+){2,}")  # three or more constants with one prefix
CONSTANT = re.compile(r"^(?:#define |    )(AXLE_\w+)", re.MULTILINE)


def prose(comment: str) -> str:
    text = re.sub(r"^ \* ?", "", comment, flags=re.MULTILINE)
    text = re.sub(r"(?<=\.)\s(?=AXLE_(ERROR_\w+|NOT_READY):)", "\n- ", text)
    lines = []
    for line in text.splitlines():
        if not line.startswith("    "):  # which Markdown shows as it is
            line = re.sub(r"[\w*/]*[a-zA-Z]_[\w*]*(\(\))?|\*\w+|\w+\[\w+\]", r"`\g<0>`", line)
        lines.append(line)
    return "\n".join(lines)


def section(comment: str, code: str) -> list[str]:
    names = FUNCTION.findall(code) or TYPE.findall(code) or CONSTANT.findall(code)
    if family := FAMILY.fullmatch(" ".join(names)):
        names = [family[1] + "*"]
    return [
        "### " + ", ".join(f"`{name}`" for name in names) if names else "",
        prose(comment),
        f"```c\n{code}\n```" if code else "",
    ]


def chapter(header: Path) -> tuple[str, list[str]]:
    """Gives the first sentence of the header, and the paragraphs."""
    text = SCAFFOLD.sub("\n", header.read_text())
    _, introduction, *pieces = COMMENT.split(text)
    paragraphs = [f"## axle/{header.name}", prose(introduction)]
    for comment, code in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        # A comment is about what follows it up to an empty line.
        first, *others = re.split(r"\n\n+(?=\S)", code)
        paragraphs += section(comment, first.strip())
        for other in others:
            paragraphs += section("", other.strip())
    summary = re.split(r"\.\s", " ".join(prose(introduction).split()) + " ")[0]
    return summary, paragraphs


def main() -> None:
    names = FIRST + sorted({path.stem for path in HEADERS.glob("*.h")} - {*FIRST, "kernel"})
    table = ["| Header | About |", "|---|---|"]
    paragraphs = []
    for name in names:
        summary, more = chapter(HEADERS / f"{name}.h")
        table.append(f"| [axle/{name}.h](#axle{name}h) | {summary} |")
        paragraphs += more
    print(PREFACE)
    print("\n\n".join(filter(None, ["\n".join(table), *paragraphs])))


if __name__ == "__main__":
    main()
