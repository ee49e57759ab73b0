#!/usr/bin/env bash
# libaxle-tvm-ffi is in no package, but works once it is installed. The third argument is TVM FFI's library.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

mkdir client
cat >client/main.c <<'END'
#include <axle/tvm_ffi.h>
int main(void)
{
    return axle_tvm_register("nothing", NULL, NULL, NULL) != AXLE_ERROR_INVALID_ARGUMENT;
}
END
cat >client/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(client C)
find_package(Axle REQUIRED COMPONENTS tvm_ffi)
add_executable(client main.c)
target_link_libraries(client Axle::tvm_ffi -Wl,--no-as-needed ${TVM_FFI})
END

install_moved
refuses 'lacks the component "tvm_ffi"' cmake -S client -B built -DCMAKE_PREFIX_PATH="$prefix"
cmake --install "$build_dir/bindings/tvm_ffi" --prefix "$prefix" >/dev/null
build_project client built -DTVM_FFI="$3"
built/client || fail "the client"
