"""Where the package keeps Axle's files, for building C against them."""

import os


def get_prefix() -> str:
    """The package's folder, which is laid out like an installation of Axle."""
    return os.path.dirname(os.path.abspath(__file__))


def get_include() -> str:
    """The folder that holds axle/axle.h."""
    return os.path.join(get_prefix(), "include")


def get_library_dir() -> str:
    """The folder of libaxle, with the plugins in its folder axle."""
    return os.path.join(get_prefix(), "lib")


def get_cmake_dir() -> str:
    """What CMake's find_package(Axle) takes as Axle_DIR."""
    return os.path.join(get_library_dir(), "cmake", "Axle")
