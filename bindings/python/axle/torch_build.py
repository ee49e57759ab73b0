"""Builds the PyTorch device for the PyTorch that this Python has. It needs CMake and a C++20
compiler, and takes about a minute."""

import argparse
import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

from ._paths import get_cmake_dir, get_prefix

TESTED_VERSION = "2.13"
_SOURCES = Path(get_prefix(), "torch", "source")


def _folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return Path(os.environ.get("AXLE_TORCH_DIR") or cache / "axle").expanduser().absolute()


def _library() -> Path:
    """The name says all that the library must match, since a mismatch could crash."""
    digest = hashlib.sha256()
    digest.update(f"{platform.machine()} {torch.version.git_version}".encode())
    digest.update(f"{torch.version.debug} {torch.compiled_with_cxx11_abi()}".encode())
    for source in sorted(_SOURCES.glob("[!.]*.*")):
        digest.update(source.read_bytes())
    return _folder() / f"torch-{torch.__version__}-{digest.hexdigest()[:12]}.so"


def find_library() -> Path:
    """The built binding. If there is none, the ImportError says how to make it."""
    library = _library()
    if library.exists():
        return library
    others = sorted({path.stem[len("torch-") : -13] for path in _folder().glob("torch-*.so")})
    if torch.__version__ in others:
        found = "one for another build of that version, or from another version of Axle"
    else:
        found = f"one for PyTorch {' and '.join(others)}" if others else "none"
    raise ImportError(
        f"Axle's PyTorch device has not been built for PyTorch {torch.__version__}: {_folder()} "
        f"has {found}. Build it with: {shlex.quote(sys.executable)} -m {__package__}.torch_build"
    )


def _build(library: Path) -> None:
    library.parent.mkdir(parents=True, exist_ok=True)
    # Beside the library, so that a rename makes it appear whole.
    with tempfile.TemporaryDirectory(prefix="building-", dir=library.parent) as scratch:
        settings = {
            "Axle_DIR": get_cmake_dir(),
            "AXLE_TORCH_PACKAGE": Path(torch.__file__).parent,
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_CXX_FLAGS_RELEASE": "-O1 -DNDEBUG",  # -O3 takes far longer, and gains nothing
        }
        options = [f"-D{name}={value}" for name, value in settings.items()]
        subprocess.run(["cmake", "-S", _SOURCES, "-B", scratch, *options], check=True)
        subprocess.run(["cmake", "--build", scratch], check=True)
        os.replace(Path(scratch, "libaxle_torch.so"), library)


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {__package__}.torch_build", description=__doc__)
    parser.add_argument("--force", action="store_true", help="build it even if it is there")
    force = parser.parse_args().force
    library = _library()
    if force or not library.exists():
        if not shutil.which("cmake"):
            sys.exit("Building the PyTorch device needs CMake: pip install cmake")
        try:
            _build(library)
        except OSError as error:
            sys.exit(f"{error}. AXLE_TORCH_DIR chooses another folder.")
        except subprocess.CalledProcessError:
            sys.exit(
                f"The build for PyTorch {torch.__version__} failed; the cause is above. "
                f"It is known to work with PyTorch {TESTED_VERSION} and gcc 12."
            )
    print(f"The device for PyTorch {torch.__version__} is in {library}")


if __name__ == "__main__":
    main()
