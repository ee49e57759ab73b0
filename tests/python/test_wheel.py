"""The package as pip builds it, used outside the checkout; its stubs; and the benchmark."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import axle
import pytest
from support import KERNELS, load

ROOT = Path(__file__).resolve().parents[2]
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def run(*command, cwd, env=CLEAN):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("wheel")


@pytest.fixture(scope="module")
def wheel(home):
    """From a git URL. pip builds a folder in the same way, and installs by way of a wheel."""
    clone = home / "clone"
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--message=all"]):
        run(*git, *words, cwd=clone)
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-build-isolation",
        f"git+{clone.as_uri()}",
        cwd=home,
    )
    shutil.rmtree(clone)
    return next(home.glob("axle_rt-*.whl"))


@pytest.fixture(scope="module")
def python(home, wheel):
    path = home / "their venv" / "bin" / "python"
    run(sys.executable, "-m", "venv", "--without-pip", path.parents[1], cwd=home)
    run(sys.executable, "-m", "pip", "--python", path, "install", "--no-index", wheel, cwd=home)
    return path


def test_the_wheel_is_for_every_python_and_holds_no_tests(wheel):
    assert wheel.name.startswith(f"axle_rt-{axle.__version__}-cp311-abi3-")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {"axle/py.typed", "axle/_native.pyi", "axle/lib/axle/libaxle_opencl.so"} <= set(names)
    assert [name for name in names if "conformance_" in name or "/tests/" in name] == []
    assert {name.split("/")[0].split("-")[0] for name in names} == {"axle", "axle_rt"}


def test_the_commands_work(home, python):
    info = json.loads(run(python, "-m", "axle", "info", "--json", cwd=home))
    assert {"cpu:0", "opencl:0"} <= {device["name"] for device in info["devices"]}
    assert "--target" in run(python.with_name("axle-triton-export"), "--help", cwd=home)


def test_the_manuals_first_program_runs(home, python):
    manual = (ROOT / "docs" / "python.md").read_text()
    source, commands, program = (
        manual.split(f"```{kind}\n")[at].split("```")[0]
        for kind, at in [("c", 1), ("sh", 2), ("python", 1)]
    )
    (home / "kernels.c").write_text(source)
    run("sh", "-ec", commands, cwd=home, env=CLEAN | {"PATH": f"{python.parent}:{CLEAN['PATH']}"})
    assert (
        run(python, "-c", program, cwd=home, env=CLEAN | {"AXLE_DEVICE": "cpu"})
        == "array('f', [12.0, 24.0, 36.0])\n"
    )


def test_cmake_finds_it(home, python):
    folder = run(python, "-c", "import axle; print(axle.get_cmake_dir(), end='')", cwd=home)
    project = home / "project"
    project.mkdir()
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(theirs C)\nfind_package(Axle REQUIRED)\n"
        "add_executable(main main.c)\ntarget_link_libraries(main Axle::dlpack)\n"
    )
    (project / "main.c").write_text(
        "#include <axle/axle.h>\n#include <axle/dlpack.h>\n"
        "int main(void) { return axle_dlpack_dtype(AXLE_TYPE_F32).bits != 32; }\n"
    )
    run("cmake", "-B", "build", f"-DAxle_DIR={folder}", cwd=project)
    run("cmake", "--build", "build", cwd=project)
    run(project / "build" / "main", cwd=project)


def test_the_type_hints_are_installed_and_true(home, python):
    """Triton's and PyTorch's parts cannot be imported here, and Python 3.11 has no __buffer__."""
    allowed = ["torch.*", "triton_export.*", "__main__.*", "_native.Buffer.__.*buffer__"]
    (home / "allowed").write_text("".join(f"axle.{name}\n" for name in allowed))
    (home / "mypy.ini").write_text(
        "[mypy]\n[mypy-axle.torch.*,axle.torch_build,axle.triton_export.*]\nignore_errors = true\n"
    )
    (site,) = python.parents[1].glob("lib/*/site-packages")
    options = ["--allowlist=allowed", "--ignore-unused-allowlist", "--mypy-config-file=mypy.ini"]
    environment = CLEAN | {"PYTHONPATH": str(site)}
    run(sys.executable, "-m", "mypy.stubtest", *options, "axle", cwd=home, env=environment)


def test_the_stubs_have_the_records_fields(cpu, cpu_stream):
    with cpu_stream.capture() as graph:
        pass
    records = {
        "BackendInfo": cpu.runtime.backends()[0],
        "DeviceInfo": cpu.info,
        "MemoryInfo": cpu.memory_info(),
        "PoolInfo": cpu.pool.info,
        "KernelInfo": load(cpu, "axpy").info,
        "GraphInfo": graph.info,
    }
    stub = ast.parse(Path(axle.get_prefix(), "_native.pyi").read_text())
    assert {name: list(vars(record)) for name, record in records.items()} == {
        node.name: [field.target.id for field in node.body]
        for node in stub.body
        if isinstance(node, ast.ClassDef) and node.name.endswith("Info")
    }


def test_the_benchmark_runs(home):
    words = run(
        sys.executable, ROOT / "tests/python/bench.py", KERNELS, "2", cwd=home, env=os.environ
    )
    assert words.splitlines()[-2].startswith("PyOpenCL")
