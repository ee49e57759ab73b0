"""Draws Axle's speed beside its fastest peer as SVG, for the README.

usage: draw_bench.py RESULTS > picture.svg

RESULTS is from axle-bench --json. Every row that has rivals is drawn, whoever won it.
"""

import itertools
import json
import math
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape

Json = dict[str, Any]

NAMES, PLOT, PEERS, MARGIN, ROW, BAR = 230, 420, 240, 14, 18, 12
WIDTH = NAMES + PLOT + PEERS
LABEL = 84  # room for the words at the end of a bar
TIE = 1.05
COLOURS = {"faster": "#2a6fbb", "level": "#767676", "slower": "#c8401e"}


@dataclass
class Bar:
    section: str
    name: str
    axle: Json
    peer: Json

    @property
    def speed_up(self) -> float:
        return float(self.peer["median"] / self.axle["median"])

    @property
    def outcome(self) -> str:
        if 1 / TIE <= self.speed_up <= TIE:
            return "level"
        return "faster" if self.speed_up > 1 else "slower"

    @property
    def colour(self) -> str:
        overlap = self.axle["low"] <= self.peer["high"] and self.peer["low"] <= self.axle["high"]
        return COLOURS["level" if overlap else self.outcome]

    @property
    def label(self) -> str:
        if self.outcome == "level":
            return f"level, {self.speed_up:.2f}x"
        factor = max(self.speed_up, 1 / self.speed_up)
        digits = 2 if factor < 2 else 1 if factor < 10 else 0
        return f"{factor:.{digits}f}x {self.outcome}"


def bars_of(results: Json) -> list[Bar]:
    return [
        Bar(row["section"], row["name"], row["axle"], min(row["peers"], key=lambda p: p["median"]))
        for row in results["rows"]
        if row.get("has_rivals")
    ]


def duration(figure: Json) -> str:
    ns = float(f"{figure['median']:.3g}")
    scale, unit = next(u for u in ((1e9, "s"), (1e6, "ms"), (1e3, "µs"), (0, "ns")) if ns >= u[0])
    return f"{ns / (scale or 1):g} {unit}"


def footnote(results: Json) -> list[str]:
    skipped = [name for name, peer in results["peers"].items() if "skipped" in peer]
    skipped += [row["name"] for row in results["rows"] if "skipped" in row]
    machine = results["machine"]
    words = (
        f"{machine['processor']}; {machine['compiler']}; a load average of {machine['load']} at "
        f"the start. Medians, on a logarithmic scale. Level is within {TIE - 1:.0%}; grey is that, "
        "or overlapping quartiles."
    )
    return textwrap.wrap(words + (f" Not measured: {', '.join(skipped)}." if skipped else ""), 125)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: int, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw_bar(bar: Bar, y: int, origin: float, decade: float) -> Iterator[str]:
    end = origin + decade * math.log10(bar.speed_up)
    colour = bar.colour
    yield text(MARGIN + 8, y, bar.name)
    yield box(min(origin, end), y - BAR + 2, abs(end - origin), BAR, colour)
    yield box(origin - 0.5, y - ROW + 5, 1, ROW, "black")
    x, anchor = (end + 5, "start") if end >= origin else (end - 5, "end")
    yield text(x, y, bar.label, anchor, f'fill="{colour}"')
    yield text(NAMES + PLOT + 50, y, duration(bar.axle), "end")
    yield text(NAMES + PLOT + 108, y, duration(bar.peer), "end")
    yield text(NAMES + PLOT + 116, y, bar.peer["name"])


def draw(results: Json, bars: list[Bar]) -> Iterator[str]:
    powers = [math.log10(bar.speed_up) for bar in bars]
    least, most = min(*powers, 0), max(*powers, 1)
    decade = (PLOT - 2 * LABEL) / (most - least)
    origin = NAMES + LABEL - least * decade
    sections = [(name, list(its)) for name, its in itertools.groupby(bars, lambda b: b.section)]
    notes = footnote(results)
    height = ROW * (len(bars) + len(sections) + len(notes) + 2) + 8 * len(sections) + MARGIN
    bold = 'font-weight="bold"'

    size = f'width="{WIDTH + MARGIN}" height="{height}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    yield f'<rect {size} rx="6" fill="white"/>'  # its own ground, for dark pages
    y = ROW + 6
    yield text(
        MARGIN, y, "Axle beside the fastest peer in each row", style=bold + ' font-size="14"'
    )
    yield text(NAMES + PLOT + 50, y, "Axle", "end", bold)
    yield text(NAMES + PLOT + 108, y, "Peer", "end", bold)
    for section, its_bars in sections:
        y += ROW + 8
        yield box(MARGIN, y - ROW + 2, WIDTH - MARGIN, 1, "#dcdcdc")
        yield text(MARGIN, y, section, style=bold)
        for bar in its_bars:
            y += ROW
            yield from draw_bar(bar, y, origin, decade)
    for index, note in enumerate(notes, 1):
        yield text(MARGIN, y + 8 + ROW * index, note, style='fill="#555555"')
    yield "</svg>"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        with open(sys.argv[1], encoding="utf-8") as file:
            results = json.load(file)
        bars = bars_of(results)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{sys.argv[1]} does not hold axle-bench's results: {error}")
    if not bars:
        sys.exit(f"{sys.argv[1]} has no row with a rival")
    print("\n".join(draw(results, bars)))
