"""Draws the streams of a trace as SVG, for the manual.

usage: draw_trace.py TRACE [NAME] > picture.svg

With NAME it draws only the time of the last range of that name.
"""

import json
import math
import sys
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import escape

Event = dict[str, Any]

LEFT, WIDTH, TOP, ROW, BAR = 190, 790, 40, 32, 20
COLOURS = {"kernel": "#2a6fbb", "copy": "#e08a1e", "fill": "#3a9d5d", "wait": "#dcdcdc"}
ARROW = 'stroke="black" stroke-width="0.6" opacity="0.7" marker-end="url(#head)"'
ARROW_HEAD = (
    '<marker id="head" markerWidth="9" markerHeight="8" refX="9" refY="4" orient="auto">'
    '<path d="M0,0 9,4 0,8z"/></marker>'
)


def slices_of(events: list[Event]) -> Iterator[Event]:
    begun: dict[tuple[int, int], list[float]] = {}
    for event in events:
        stack = begun.setdefault((event["pid"], event["tid"]), [])
        if event["ph"] == "B":
            stack.append(event["ts"])
        elif event["ph"] == "E":
            began = stack.pop()
            yield event | {"ts": began, "dur": event["ts"] - began}
        elif event["ph"] == "X":
            yield event


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: int, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(events: list[Event], range_name: str | None) -> Iterator[str]:
    names = {(e["pid"], e["tid"]): e["args"].get("name") for e in events if e["ph"] == "M"}
    slices = list(slices_of(events))
    work = [s for s in slices if s["cat"] in COLOURS and s["cat"] != "wait"]
    shown = [s for s in slices if s["cat"] == "range" and s["name"] == range_name][-1:] or work
    begin = min(s["ts"] for s in shown)
    end = max(s["ts"] + s["dur"] for s in shown)
    tracks = sorted({(s["pid"], s["tid"]) for s in work if begin <= s["ts"] <= end})
    rows = {track: TOP + ROW * index for index, track in enumerate(tracks)}
    bottom = TOP + ROW * len(rows)

    def x_of(time: float) -> float:
        return float(LEFT + WIDTH * (min(max(time, begin), end) - begin) / (end - begin))

    size = f'width="{LEFT + WIDTH + 30}" height="{bottom + 30}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    yield f'<rect {size} fill="white"/>{ARROW_HEAD}'
    for index, (kind, colour) in enumerate(COLOURS.items()):
        yield box(LEFT + 90 * index, 10, 12, 12, colour) + text(LEFT + 90 * index + 18, 21, kind)
    yield text(LEFT + 90 * len(COLOURS), 21, "→ from a record to the end of a wait for it")
    power = 10 ** math.floor(math.log10((end - begin) / 4))
    step = next(n * power for n in (1, 2, 5) if (end - begin) / (n * power) < 11)
    for tick in range(int((end - begin) / step) + 1):
        yield box(x_of(begin + tick * step), bottom - 4, 1, 6, "black")
        yield text(x_of(begin + tick * step), bottom + 16, f"{tick * step / 1000:g} ms", "middle")
    for (pid, tid), y in rows.items():
        yield text(8, y + 14, names[pid, 0]) + text(LEFT - 8, y + 14, names[pid, tid], "end")
    for s in slices:
        left, right = x_of(s["ts"]), x_of(s["ts"] + s["dur"])
        if s["cat"] in COLOURS and (s["pid"], s["tid"]) in rows and right - left > 0.05:
            y = rows[s["pid"], s["tid"]]
            yield box(left, y, max(right - left - 0.7, 0.7), BAR, COLOURS[s["cat"]])
    starts = {e["id"]: e for e in events if e["ph"] == "s"}
    for finish in (e for e in events if e["ph"] == "f"):
        ends = [(e["ts"], rows.get((e["pid"], e["tid"]))) for e in (starts[finish["id"]], finish)]
        points = [f"{x_of(t):.1f},{y + BAR // 2}" for t, y in ends if y and begin <= t <= end]
        if len(points) == 2:
            yield f'<path d="M{" ".join(points)}" {ARROW}/>'
    yield "</svg>"


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with open(sys.argv[1], encoding="utf-8") as file:
        print("\n".join(draw(json.load(file), sys.argv[2] if len(sys.argv) > 2 else None)))
