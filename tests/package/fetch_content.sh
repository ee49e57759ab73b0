#!/usr/bin/env bash
# Fetched into another project, and with no library to be found, Axle builds its core and CPU backend.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# A repository of the sources as they are now, committed or not.
unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
repository=(git --git-dir "$work/axle.git" --work-tree "$source_dir")
git init --quiet --bare axle.git
"${repository[@]}" add --all
"${repository[@]}" -c user.name=test -c user.email= commit --quiet --message Axle

cp -r "$source_dir/tests/package/framework" .
cp "$source_dir"/examples/hello/*.c framework
build_project framework build -G Ninja -DAXLE_URL="file://$work/axle.git" \
    -DAXLE_COMMIT="$("${repository[@]}" rev-parse HEAD)" -DAXLE_{CUDA,HIP,SPIRV}_TARGETS= \
    -DCMAKE_FIND_ROOT_PATH="$work/nothing" \
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
prints '^999 squared is 998001$' build/hello
refuses 'The devices are cpu:0\.' build/hello opencl

# The other project's build and installation stay its own.
prints '^CMAKE_BUILD_TYPE:STRING=$' cat build/CMakeCache.txt
[[ -z $(find build -name 'libaxle-*.so' -o -name CPackConfig.cmake) ]] || fail "Axle made what nobody asked for"
cmake --install build --prefix prefix >/dev/null
[[ ! -e prefix ]] || fail "Axle installed itself"
