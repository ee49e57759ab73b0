"""Modules and Triton kernels, from bytes or files."""

import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ._native import Device, InvalidArgumentError, LimitError, Module, TritonKernel

Source = bytes | bytearray | memoryview | str | os.PathLike[str]

_MAX_IMAGE_BYTES = 1 << 31
_FORMAT_BY_SUFFIX = {
    ".cl": "opencl-c",
    ".cubin": "cubin",
    ".fatbin": "fatbin",
    ".hsaco": "hsaco",
    ".ptx": "ptx",
    ".so": "cpu-elf",
    ".spirv": "spirv",
    ".spv": "spirv",
}


@dataclass(frozen=True)
class Image:
    """One build of a module's code: bytes, or a file's path.

    A file's format follows from its suffix. Without a target it counts for any device that takes
    the format. The options are for the driver's compiler.
    """

    source: Source
    format: str | None = None
    target: str | None = None
    options: str | None = None


def _read_file(path: Path) -> bytes:
    about = path.stat()
    if not stat.S_ISREG(about.st_mode):
        raise InvalidArgumentError(f"the image {path} is not a regular file")
    if about.st_size > _MAX_IMAGE_BYTES:
        raise LimitError(f"the image {path} has more than {_MAX_IMAGE_BYTES} bytes")
    return path.read_bytes()


def _read(image: Image, name: str) -> tuple[bytes, str, str | None, str | None]:
    source, format = image.source, image.format
    if isinstance(source, str) and "\n" in source:
        raise InvalidArgumentError(f"{name} is a str, and so a path; give source code as bytes")
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        format = format or _FORMAT_BY_SUFFIX.get(path.suffix.lower())
        data = _read_file(path)
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        raise TypeError(f"{name} must be bytes, a path or an Image, not {type(source).__name__}")
    if format is None:
        raise InvalidArgumentError(f"{name} needs a format, such as 'cpu-elf' or 'opencl-c'")
    return data, format, image.target, image.options


def _list_folder(folder: Path, format: str | None, options: str | None) -> list[Image]:
    """axle_add_kernels names each image after its target, and leaves other files beside them."""
    images = [
        Image(path, found, None if path.stem in ("any", "opencl") else path.stem, options)
        for path in sorted(folder.iterdir())
        if (found := _FORMAT_BY_SUFFIX.get(path.suffix)) and path.name != "kernels.cl"
        if format is None or found == format.strip().lower()
    ]
    if not images:
        wanted = f" of the format {format!r}" if format is not None else ""
        raise InvalidArgumentError(f"the folder {folder} has no images{wanted}")
    return images


def _expand(given: Image | Source, format: str | None, options: str | None) -> list[Image]:
    if isinstance(given, Image):
        return [given]
    if isinstance(given, str | os.PathLike) and os.path.isdir(given):
        return _list_folder(Path(given), format, options)
    return [Image(given, format, None, options)]


def require_device(device: object) -> None:
    if not isinstance(device, Device):
        raise TypeError(f"device must be a Device, not {type(device).__name__}")


def load_module(
    device: Device,
    *images: Image | Source,
    format: str | None = None,
    options: str | None = None,
) -> Module:
    """Loads the best image that the device can run.

    A folder stands for the images that axle_add_kernels has built in it, or those of `format`.
    `format` and `options` are for all that is not given as an Image.
    """
    require_device(device)
    if not isinstance(format, str | None):
        raise TypeError(f"format must be a string, not {type(format).__name__}")
    whole = [image for each in images for image in _expand(each, format, options)]
    return device._load_module(tuple(_read(each, f"image {i}") for i, each in enumerate(whole)))


def load_triton(
    device: Device, source: str | os.PathLike[str] | Mapping[str, bytes]
) -> TritonKernel:
    """Loads an exported Triton function, from its folder or from its files' bytes by name."""
    require_device(device)
    if not isinstance(source, Mapping):
        return device._load_triton(source)
    for name, data in source.items():
        if not isinstance(data, bytes):
            raise TypeError(f"source[{name!r}] must be bytes, not {type(data).__name__}")
    return device._load_triton(tuple(source.items()))
