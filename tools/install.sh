# shellcheck shell=bash
# For ./dev: installs what is missing, from the distribution or into build/deps.
# A need is "package:test", where the test is a command, a <header>, a /file or a case of `have`.

links() {
    echo 'int main(void) { return 0; }' | "$@" -x c - -o /dev/null
}

have() {
    case $1 in
    '<'*) echo "#include $1" | cc -E -x c - ;;
    /*) test -e "$1" ;;
    lib*.so) links cc "-l:$1" ;;
    clang-sanitizers) links clang -fsanitize=address ;;
    clang-openmp) links clang -fopenmp -include omp.h ;;
    mpi) links mpicc -include mpi.h ;;
    python-venv) python3 -c 'import ensurepip' ;;
    rocm-compiler) command -v hipcc || test -x "${ROCM_PATH:-/opt/rocm}/llvm/bin/clang" ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

as_root=()
((EUID == 0)) || as_root=(sudo)

can_install() {
    have apt-get && { ((EUID == 0)) || have sudo; }
}

# exclusively NAME COMMAND...: two runs of ./dev may need the same thing at once.
exclusively() {
    mkdir -p build/deps
    {
        flock 9
        "${@:2}"
    } 9>"build/deps/$1.lock"
}

lists_are_new=

update_lists() {
    [[ ! $lists_are_new ]] || return 0
    lists_are_new=yes
    "${as_root[@]}" apt-get update -qq || echo "dev: going on with the package lists as they are" >&2
}

install_packages() {
    local need missing=()
    for need; do
        have "${need#*:}" || missing+=("${need%%:*}")
    done
    ((${#missing[@]})) || return 0
    if ! can_install; then
        echo "dev: install these first (Debian's names): ${missing[*]}" >&2
        exit 1
    fi
    echo "dev: installing ${missing[*]}"
    update_lists
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# ensure NEED...
ensure() {
    exclusively apt install_packages "$@"
}

# Like ensure, but goes on without what cannot be installed.
ensure_if_offered() {
    local need offered=()
    can_install || return 0
    for need; do
        have "${need#*:}" && continue
        [[ $(apt-get indextargets) ]] || update_lists
        [[ $(apt-cache show "${need%%:*}" 2>/dev/null) ]] && offered+=("$need")
    done
    ensure "${offered[@]}"
}

# ensure_gpu_compilers [NEED]...: not every distribution has them. hipcc brings a clang, a linker and
# a device library that match, and llvm-spirv must be of its clang's version.
ensure_gpu_compilers() {
    local version
    ensure_if_offered hipcc:rocm-compiler clang:clang "$@"
    version=$(clang -dumpversion 2>/dev/null) || return 0
    ensure_if_offered "llvm-spirv-${version%%.*}:llvm-spirv-${version%%.*}"
}

# install_once INSTALLER NAME PACKAGE...: fills build/deps/NAME, unless it has just those packages.
install_once() {
    local prefix=$PWD/build/deps/$2
    [[ $(cat "$prefix/installed" 2>/dev/null) == "${*:3}" ]] && return 0
    echo "dev: installing ${*:3} into build/deps/$2"
    "$1" "$prefix" "${@:3}"
    echo "${*:3}" >"$prefix/installed"
}

with_conda() {
    if ! have micromamba; then
        echo "dev: install micromamba first; it fetches ${*:2} from conda-forge" >&2
        exit 1
    fi
    rm -rf "$1"
    micromamba create --quiet --yes --prefix "$1" --override-channels -c conda-forge "${@:2}" >/dev/null
}

with_pip() {
    ensure python3-venv:python-venv
    python3 -m venv --clear "$1"
    "$1/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "${@:2}"
}

# With package lists of its own, so that the system need not know of arm64.
with_arm64_debs() {
    local deb options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$1/apt" -o "Dir::Cache=$1/apt" -o Dir::State::Status=/dev/null)
    rm -rf "$1"
    mkdir -p "$1/apt/partial"
    apt-get "${options[@]}" update
    (cd "$1/apt/partial" && apt-get "${options[@]}" download "${@:2}")
    for deb in "$1"/apt/partial/*.deb; do
        dpkg-deb --extract "$deb" "$1"
    done
    rm -r "$1/apt"
}

# ensure_arm64 PACKAGE...: Debian's libraries for aarch64, unpacked in build/deps/arm64.
ensure_arm64() {
    exclusively arm64 install_once with_arm64_debs arm64 "$@"
}

# ensure_conda NAME PACKAGE...: what the distribution lacks, from conda-forge, in build/deps/NAME.
# All share one lock, since they share micromamba's cache.
ensure_conda() {
    exclusively conda install_once with_conda "$@"
}

# ensure_pip NAME PACKAGE...: a Python environment in build/deps/NAME.
ensure_pip() {
    exclusively "$1" install_once with_pip "$@"
}
