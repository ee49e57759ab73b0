"""Describes the code of triton_kernel.c, as the exporter describes triton-cpu's."""

import json
import zlib
from pathlib import Path


def export_combine(folder: Path, code: bytes, variants: list[dict[str, object]]) -> None:
    """A variant is its constants. OP names its function, which is add if OP is None."""
    image = {
        "format": "triton-cpu",
        "file": "code.so",
        "size": len(code),
        "crc32": zlib.crc32(code),
        "target": None,
        "warps": 1,
        "warp_size": 1,
        "shared_bytes": 0,
        "cluster": [1, 1, 1],
        "grid_scale": [1, 1, 1],
        "cooperative": False,
        "hidden": [],
        "needs": [],
    }
    types = {"x": "*fp32", "y": "*fp32", "out": "*fp32", "n": "i32"}
    types |= dict.fromkeys(variants[0], "constexpr")
    manifest = {
        "format": "axle-triton",
        "version": 1,
        "name": "combine",
        "triton": "3.6.0",
        "parameters": [{"name": name, "type": kind} for name, kind in types.items()],
        "variants": [
            {
                "constants": constants,
                "divisible_by": {},
                "images": [image | {"symbol": constants["OP"] or "add"}],
            }
            for constants in variants
        ],
    }
    (folder / "code.so").write_bytes(code)
    (folder / "manifest.json").write_text(json.dumps(manifest))
