"""axle-triton-export."""

import argparse
import importlib.machinery
import importlib.util
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .compiler import jit_function, triton_version
from .errors import ExportError
from .manifest import export, require_packages
from .notation import parse_signature, parse_variant
from .output import c_name, write_c, write_folder

VERSION = "1.0.0"  # as in axle/base.h

EXAMPLE = """example:
  axle-triton-export vector_add.py vector_add --target sm_90,gfx942 --folder out \\
      --signature 'x:*fp32, y:*fp32, out:*fp32, n:i32' \\
      --variant 'BLOCK=1024, x%16, y%16, out%16, n%16, num_warps=4'
"""


class _AddVariant(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        namespace.variants = [*namespace.variants, (values, {})]


class _AddCpuFile(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        if not namespace.variants:
            parser.error("--cpu must follow the --variant that it was built for, which may be ''")
        cpu_files, (target, path) = namespace.variants[-1][1], values
        if target in cpu_files:
            parser.error(f"--cpu {target} is given twice for one variant")
        cpu_files[target] = path


def _path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="axle-triton-export",
        description="Compiles a @triton.jit function for Axle to launch from C. Needs no GPU.",
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--version", action="version", version=f"%(prog)s {VERSION}")
    add("file", type=_path, help="the Python file, which is imported")
    add("function", help="the function in it")
    add("--target", action="append", default=[], help="sm_80, sm_90, gfx942, ...; may be a list")
    add(
        "--signature",
        action="append",
        default=[],
        metavar="'NAME:TYPE, ...'",
        help="the type of each parameter that is no constexpr",
    )
    add(
        "--variant",
        action=_AddVariant,
        dest="variants",
        default=[],
        metavar="'ITEM, ...'",
        help="one specialisation; give as many as you need. Items: CONSTEXPR=VALUE, INTEGER=1, "
        "POINTER=None, NAME%%DIVISOR, Triton's options such as num_warps=8, and @TARGET",
    )
    add(
        "--cpu",
        action=_AddCpuFile,
        nargs=2,
        metavar=("TARGET", "FILE"),
        help="attach a triton-cpu shared object, built with the last --variant's constexprs and "
        "no hints, for x86-64-v3, aarch64, ... or any",
    )
    add("--no-general", action="store_true", help="add no unspecialised variant to fall back on")
    form = parser.add_mutually_exclusive_group(required=True)
    form.add_argument("--folder", type=_path, help="write manifest.json and the images here")
    form.add_argument("--c-file", type=_path, metavar="X.c", help="write them as X.c and X.h")
    add("--c-name", metavar="NAME", help="declare NAME_files and NAME_file_count; by default X")
    add("--replace", action="store_true", help="overwrite an earlier export")
    return parser


def _load(path: Path, name: str) -> Any:
    """Imports the file as `python FILE` would find its neighbours, but not as __main__."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise ExportError(f"cannot read {path}: {error.strerror}") from error
    import triton

    path = path.resolve()
    module_name = path.stem if path.stem not in sys.modules else f"{path.stem}_to_export"
    loader = importlib.machinery.SourceFileLoader(module_name, str(path))  # whatever its suffix
    spec = importlib.util.spec_from_file_location(module_name, path, loader=loader)
    assert spec is not None
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    try:
        # From the source: Python's cache misses an edit that keeps the size and the second.
        exec(loader.source_to_code(path.read_bytes(), str(path)), vars(module))
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        where = f", line {frames[-1].lineno}" if frames else ""
        reason = "".join(traceback.format_exception_only(error)).strip()
        raise ExportError(f"cannot import {path}{where}: {reason}") from error
    if name not in vars(module):
        kernels = [n for n, v in vars(module).items() if isinstance(v, triton.KernelInterface)]
        raise ExportError(
            f"{path} has no function {name!r}; it has: {', '.join(kernels) or 'none'}"
        )
    return jit_function(vars(module)[name])


def _run(options: argparse.Namespace) -> None:
    if options.c_file:
        c_name(options.c_file, options.c_name)
    signature = parse_signature(options.signature)
    require_packages()
    triton_version()
    function = _load(options.file, options.function)
    files = export(
        function,
        signature,
        [parse_variant(text, function.arg_names, cpu) for text, cpu in options.variants],
        [target for text in options.target for target in text.replace(",", " ").split()],
        general=not options.no_general,
    )
    if options.c_file:
        write_c(files, options.c_file, name=options.c_name, replace=options.replace)
    else:
        write_folder(files, options.folder, replace=options.replace)


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0, or 1 if the export fails. Exits with 2 for wrong usage."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.c_name is not None and not options.c_file:
        parser.error("--c-name needs --c-file")
    try:
        _run(options)
    except ExportError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
