#!/usr/bin/env bash
# The tarball works wherever it is unpacked, through CMake and through pkg-config.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=follow.sh
source "$source_dir/tests/package/follow.sh"

pack TGZ
prefix="$work/my home/axle"
mkdir -p "my home" build/packages
mv axle-*-linux-"$(uname -m)".tar.gz build/packages
guide=$source_dir/docs/getting-started.md
HOME="$work/my home" follow "$guide" 'From the tarball'
if grep -rlF -e "$source_dir/" -e "$build_dir/" -e "$work/" "$prefix"; then
    fail "those files name a folder in which they were built or packed"
fi
prints "\"$prefix/lib.*/axle/libaxle_cpu.so\"" "$prefix/bin/axle" info --json
prints ' passed, 0 failed' "$prefix/bin/axle-conformance" --device cpu --filter K2

# No link of the manual is left pointing into the source tree.
prints '^\[backend.h\]\(' grep -rh 'is the whole contract' "$prefix/share/doc"
while IFS=: read -r page link; do
    [[ -e ${page%/*}/${link:2} ]] || fail "$page links to ${link:2}, which is not installed"
done < <(grep -roE '\]\(\.\./[^)#]*' "$prefix/share/doc")

# The example is built with each GPU compiler that is found, as a user's would be.
follow "$guide" 'The first program' >first.log
prints '^999 squared is 998001$' cat first.log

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
