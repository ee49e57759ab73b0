#!/usr/bin/env bash
# The installed package works after it is moved, through CMake and through pkg-config.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

install_moved
if grep -rIlF -e "$source_dir" -e "$work/first" "$prefix"; then
    fail "those installed files name the source tree or the first prefix"
fi
prints "\"$prefix/lib.*/axle/libaxle_cpu.so\"" "$prefix/bin/axle" info --json
prints ' passed, 0 failed' "$prefix/bin/axle-conformance" --device cpu --filter K2

# No link of the manual is left pointing into the source tree.
prints '^\[backend.h\]\(' grep -rh 'is the whole contract' "$prefix/share/doc"
while IFS=: read -r page link; do
    [[ -e ${page%/*}/${link:2} ]] || fail "$page links to ${link:2}, which is not installed"
done < <(grep -roE '\]\(\.\./[^)#]*' "$prefix/share/doc")

cp -r "$source_dir/examples/heat" "my heat"
build_project "my heat" "heat build" -DCMAKE_PREFIX_PATH="$prefix" -DAXLE_{CUDA,HIP,SPIRV}_TARGETS= # tested apart
prints 'cpu:0 +cpu-elf .* ok' "heat build/heat" --size 100 --steps 10
prints 'opencl:0 +opencl-c .* ok' "heat build/heat" --size 100 --steps 10

# A change to the kernel reaches every image.
sed -i 's/4 \* now/3 * now/' "my heat/kernels.c"
build_project "my heat" "heat build"
refuses 'cpu:0 .* WRONG' "heat build/heat" --size 100 --steps 10
refuses 'opencl:0 .* WRONG' "heat build/heat" --size 100 --steps 10

mv "$prefix" again
cat >client.c <<'END'
#include <axle/axle.h>
int main(void)
{
    axle_runtime *runtime;
    axle_device *device;
    return axle_runtime_create(NULL, &runtime) || axle_device_find(runtime, "cpu", &device);
}
END
PKG_CONFIG_PATH=$(dirname "$(find "$work/again" -name axle.pc)")
export PKG_CONFIG_PATH
read -ra flags <<<"$(pkg-config --cflags --libs axle)"
cc client.c "${flags[@]}" -o client
LD_LIBRARY_PATH=$(pkg-config --variable=libdir axle) ./client || fail "the pkg-config client"
