#!/usr/bin/env bash
# As part of another project, and with no library to be found, Axle builds its core and CPU backend.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

cp -r "$source_dir/examples/hello" .
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(framework C)
add_subdirectory(${AXLE} axle EXCLUDE_FROM_ALL)
add_subdirectory(hello)
END
build_project . build -G Ninja -DAXLE="$source_dir" -DCMAKE_FIND_ROOT_PATH="$work/nothing" \
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
prints '^999 squared is 998001$' build/hello/hello
refuses 'The devices are cpu:0\.' build/hello/hello opencl

# The README shows this very example.
for file in hello/squares.c hello/hello.c; do
    [[ $(<"$source_dir/README.md") == *"$(<"$file")"* ]] || fail "the README's copy of $file differs"
done
