# shellcheck shell=bash disable=SC2034
# Sourced by each script, whose arguments are the source and build directories.
set -euo pipefail
source_dir=$1
build_dir=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export TMPDIR=$work # hipcc leaves folders there

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# prints PATTERN COMMAND...: the command succeeds, and its output matches.
prints() {
    local output
    output=$("${@:2}" 2>&1) || fail "${*:2} exited with $?: $output"
    grep -Eq -- "$1" <<<"$output" || fail "${*:2} did not print /$1/: $output"
}

# refuses PATTERN COMMAND...: the command fails without crashing, and its output matches.
refuses() {
    local output status=0
    output=$("${@:2}" 2>&1) || status=$?
    ((status > 0 && status < 128)) || fail "${*:2} exited with $status: $output"
    grep -Eq -- "$1" <<<"$output" || fail "${*:2} did not print /$1/: $output"
}

# build_project SOURCE BINARY [CMAKE OPTION]...
build_project() {
    { cmake -S "$1" -B "$2" "${@:3}" && cmake --build "$2" --parallel 2; } >build.log 2>&1 ||
        fail "building $1: $(cat build.log)"
}

skip() {
    echo "SKIPPED $(basename "$0" .sh): $*"
    exit 77
}

# pack GENERATOR: makes that package in the working directory.
pack() {
    cpack --config "$build_dir/CPackConfig.cmake" -G "$1" -B . >pack.log 2>&1 || fail "$(cat pack.log)"
    ! grep -A 2 Warning pack.log || fail "cpack warns"
}

# Installs what the packages hold and then moves it to $prefix, whose name has a space.
install_moved() {
    cmake --install "$build_dir" --component axle --prefix "$work/first" >/dev/null
    prefix="$work/moved prefix"
    mv "$work/first" "$prefix"
}

# shorten PROGRAM ARGUMENT...: from now on the installed program gets those arguments too.
shorten() {
    mv "$prefix/$1" "$prefix/$1.real"
    printf '#!/usr/bin/env bash\nexec %q "$@" %s\n' "$prefix/$1.real" "${*:2}" >"$prefix/$1"
    chmod +x "$prefix/$1"
}
