#!/usr/bin/env bash
# build.sh BUILD_DIR PYTHON PLUGIN...
# Builds the binding with the user's command, and gathers in ./plugins those given and a new vendor's.
set -euo pipefail
build=$1 python=$2
shift 2

# Unlike a wheel, the package in the build tree has no CMake files, so an installation supplies them.
rm -rf prefix plugins vendor
cmake --install "$build" --prefix "$PWD/prefix" >/dev/null
export CMAKE_PREFIX_PATH=$PWD/prefix
"$python" -m axle.torch_build

prefix/bin/axle new-backend vendor >/dev/null
CFLAGS='' cmake -S vendor -B vendor/build >/dev/null
cmake --build vendor/build >/dev/null
mkdir plugins
cp vendor/build/libaxle_vendor.so "$@" plugins
