#!/usr/bin/env bash
# Other processors, under QEMU: each gets the right image and the right result.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
problem=(--device cpu --size 131 --steps 9 --plates 3)

prints 'cpu-elf x86-64 .* ok' qemu-x86_64 -cpu Nehalem "$build_dir/bin/heat" "${problem[@]}"
prints 'cpu-elf x86-64-v3 .* ok' qemu-x86_64 -cpu Haswell "$build_dir/bin/heat" "${problem[@]}"

build_project "$source_dir" arm -G Ninja -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_C_FLAGS=-Werror -DAXLE_CUDA_TARGETS= \
    -DCMAKE_FIND_ROOT_PATH=/usr/aarch64-linux-gnu \
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
prints 'fadd\s+v[0-9]+\.4s' aarch64-linux-gnu-objdump -d "$(find arm/examples/heat -name aarch64.so)"
prints 'cpu-elf aarch64 .* ok' qemu-aarch64 -L /usr/aarch64-linux-gnu arm/bin/heat "${problem[@]}"
