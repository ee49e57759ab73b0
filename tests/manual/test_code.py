"""Each block of code in the manual is an excerpt of a file that is compiled, or is compiled here.

A block may take for granted what the file `context` of its language declares. The blocks of
writing-a-backend.md are also followed as steps, by tests/package/guide.sh.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from pages import PAGES, ROOT, blocks, sources, tokens

HERE = Path(__file__).parent

# The includes and the functions, which cannot stand inside another function.
DEFINITIONS = re.compile(
    r"^#[^\n]*|^\w[^\n;]*\n(?: [^\n;]*\n)*\{$.*?^\}$", re.MULTILINE | re.DOTALL
)


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    if result.returncode:
        pytest.fail(result.stdout + result.stderr, pytrace=False)


def without_layout(text):
    return " ".join(text.split())


def each_block_of_its_own(languages, patterns):
    """Runs a test for each block that is no excerpt of a file with such a name."""
    compiled = "\0".join(without_layout(path.read_text()) for path in sources(*patterns))
    own = {
        place: code
        for place, code in blocks(*languages).items()
        if without_layout(code) not in compiled
    }
    return pytest.mark.parametrize(("place", "code"), own.items(), ids=own)


def test_no_block_escapes_by_its_language():
    used = {token.info.strip() for page in PAGES for token in tokens(page) if token.type == "fence"}
    assert used <= {"c", "cpp", "cmake", "python", "sh", "diff", "json", "text", ""}


@each_block_of_its_own(["c", "cpp"], ["*.[ch]", "*.[ch]pp"])
def test_c_and_cpp_compile(place, code):
    command = (
        ["c++", "-xc++", "-std=c++17"] if place in blocks("cpp") else ["cc", "-xc", "-std=c11"]
    )
    command += ["-fsyntax-only", "-Wall", "-Wextra", "-Wno-unused", "-Werror"]
    command += ["-I", ROOT / "include", "-I", ROOT / "examples"]
    if "<axle/kernel.h>" in code:
        run(*command, "-fopenmp-simd", "-", input=code)
        return
    if "cublas" in code:
        if not (folder := os.environ["CUDA_INCLUDE_DIR"]):
            pytest.skip("the CUDA toolkit was not found")
        command += ["-isystem", folder, "-DWITH_CUBLAS"]
    program = "\n".join(DEFINITIONS.findall(code))
    program += "\nvoid example(void)\n{\n" + DEFINITIONS.sub("", code) + "}\n"
    run(*command, "-include", HERE / "context.h", "-", input=program)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", os.environ["BUILD_DIR"], "--component", "axle", "--prefix", folder)
    return folder


@each_block_of_its_own(["cmake"], ["CMakeLists.txt", "*.cmake"])
def test_cmake_builds(place, code, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text((HERE / "context.cmake").read_text() + code)
    shutil.copy(ROOT / "examples/hello/squares.c", tmp_path / "kernels.c")
    run("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
