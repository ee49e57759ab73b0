# shellcheck shell=bash disable=SC2034
# Sourced, in place of common.sh, by the tests of what axle_add_kernels() builds.
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=common.sh
source "$here/common.sh"
conformance=$build_dir/tests/conformance

# setting NAME: its value in the build under test.
setting() {
    sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt"
}

# list_images DIRECTORY NAME: writes the files `images` and `signatures` for that library.
list_images() {
    cc -I "$source_dir/include" -DKERNELS="$2" "$here/list_images.c" "$1/lib$2.a" -o list_images
    ./list_images >listing
    grep -a '^image' listing >images
    sed -n 's/^kernel //p' listing | sort >signatures
}

# is_embedded FORMAT TARGET FILE
is_embedded() {
    local copy rest
    while read -r copy rest; do
        [[ $rest == "$1 $2" ]] && cmp "$copy" "$3" && return
    done <images
    fail "$3 is not embedded as $1 for $2: $(cat images)"
}

# has_signatures FILE COMMAND: the command prints each kernel's name and its parameters' sizes.
has_signatures() {
    "$2" "$1" | sort | diff signatures - || fail "the kernels of $1 differ from their signatures"
}

# check_images FORMAT TARGET SIGNATURES CHECK: the suite's two large sources are embedded and have
# their signatures. For each it sets `image`, and runs `CHECK kernels` or `CHECK wide`.
check_images() {
    local name
    for name in kernels wide; do
        image=$conformance/conformance_$name.kernels/${2/NULL/any}.$1
        list_images "$conformance" conformance_$name
        [[ $name == wide ]] || prints '^take_struct 1 32 8$' cat signatures
        is_embedded "$1" "$2" "$image"
        has_signatures "$image" "$3"
        "$4" $name
    done
}

# new_project ARGUMENT...: a user of the installed package, with spaces in every path. The arguments
# go to axle_add_kernels.
new_project() {
    [[ -d 'my prefix' ]] || cmake --install "$build_dir" --prefix "$work/my prefix" >/dev/null
    rm -rf 'my project' 'my build'
    mkdir -p 'my project/my headers'
    cat >'my project/CMakeLists.txt' <<END
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(Axle REQUIRED PATHS "$work/my prefix" NO_DEFAULT_PATH)
if(HIDE_PROGRAMS)
  set(CMAKE_IGNORE_PATH \${HIDE_PROGRAMS})
endif()
axle_add_kernels(mine kernels.c $*)
axle_add_kernels(second kernels.c $*)
set_target_properties(second PROPERTIES EXCLUDE_FROM_ALL ON)
foreach(property KERNEL_DIR CUDA_TARGETS HIP_TARGETS SPIRV_TARGETS)
  get_target_property(value mine AXLE_\${property})
  message(STATUS "\${property}=<\${value}>")
endforeach()
END
    printf '#include <axle/kernel.h>\nAXLE_KERNEL(k, AXLE_OUT(int, out)) {}\n' >'my project/kernels.c'
}

configure() {
    cmake -S 'my project' -B 'my build' "$@"
}

# refuses_settings PATTERN OPTION...
refuses_settings() {
    rm -rf 'my build'
    if configure "${@:2}" >configure.log 2>&1; then
        fail "CMake took ${*:2}"
    fi
    prints "$1" tr -s '\n ' ' ' <configure.log
}

# follows_its_inputs IMAGE OPTION...: definitions and a header that only a GPU includes reach the image,
# which is built again when they change, and only then.
follows_its_inputs() {
    local generator image="my build/mine.kernels/$1"
    for generator in Ninja 'Unix Makefiles'; do
        new_project 'INCLUDE_DIRECTORIES "my headers" DEFINITIONS T=float "SIZES=2, 3" FLAG'
        echo '#define NAME before_the_change' >'my project/my headers/name.h'
        cat >'my project/kernels.c' <<'END'
#include <axle/kernel.h>
#if FLAG && (defined(AXLE_TARGET_CUDA) || defined(AXLE_TARGET_HIP) || defined(__SPIR__))
#include <name.h>
#endif
AXLE_KERNEL(NAME, AXLE_OUT(T, out)) { AXLE_FOR (i, 1) out[i] = 1; }
_Static_assert(sizeof((int[]){SIZES}) == 2 * sizeof(int), "the comma is kept");
END
        build_project 'my project' 'my build' -G "$generator" "${@:2}"
        cp build.log first.log
        grep -q before_the_change "$image" || fail "$image lacks its kernel"
        build_project 'my project' 'my build'
        ! grep 'Building the kernels' build.log || fail "$generator built an image again for nothing"
        echo '#define NAME after_the_change' >'my project/my headers/name.h'
        build_project 'my project' 'my build'
        grep -q after_the_change 'my build/libmine.a' || fail "$generator missed a header's change"
    done
}
