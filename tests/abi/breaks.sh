#!/usr/bin/env bash
# The check of the ABI fails on each kind of break, also beside additions, and passes those alone.
# shellcheck source=../package/common.sh
source "$(dirname "$0")/../package/common.sh"
release=$source_dir/tests/abi/released/1.0
abi=(python3 -B "$source_dir/tools/abi.py")

cp -r "$release/include" grown
sed -i 's/^} axle_\(backend\|launch\|device_info\);/    void *later;\n&/' grown/axle/*.h
sed -i 's/AXLE_EVENT_TIMING = 1/&, AXLE_EVENT_LATER = 2/' grown/axle/event.h
printf '#define AXLE_LATER 7\nint axle_later(void);\n' >grown/axle/later.h
"${abi[@]}" check "$release" grown

# breaks PATTERN SED_SCRIPT: the check refuses the edited headers, and names the cause.
breaks() {
    rm -rf broken
    cp -r grown broken
    sed -i "$2" broken/axle/*.h
    refuses "$1" "${abi[@]}" check "$release" broken
}

breaks 'first' 's/^    axle_status (\*open)/    void *first;\n&/'
breaks 'preference' 's/int32_t preference/u&/'
breaks 'max_grid' 's/max_grid\[3\], max_block\[3\];/max_block[3], max_grid[3];/'
breaks 'queue_wait' 's/\((\*queue_wait)(void \*device\), void \*queue/\1/'
breaks 'axle_param' 's/^} axle_param;/    void *later;\n&/'
breaks 'axle_pool_trim' 's/uint64_t keep_bytes/uint32_t keep_bytes/'
breaks 'axle_tvm_forget_stream' '/axle_tvm_forget_stream/d'
breaks 'AXLE_ERROR_LIMIT' 's/AXLE_ERROR_LIMIT = 8/AXLE_ERROR_LIMIT = 2/'
breaks 'AXLE_FOREVER' 's/AXLE_FOREVER UINT64_MAX/AXLE_FOREVER INT64_MAX/'
breaks 'AXLE_FOR_2D' 's/define AXLE_FOR_2D/define AXLE_FOR_XY/'

# library SONAME VERSION_SCRIPT
library() {
    echo "$2" >library.map
    echo 'void one(void) {} void two(void) {} void three(void) {}' |
        cc -shared -fPIC -x c - -o libsample.so -Wl,-soname,"$1",--version-script=library.map
}

check=("${abi[@]}" check --later . libsample.so)
library libsample.so.1 'V1 { global: one; two; local: *; };'
"${abi[@]}" record . libsample.so
library libsample.so.1 'V1 { global: one; two; local: *; }; V2 { three; } V1;'
"${check[@]}"
library libsample.so.1 'V1 { global: one; two; three; local: *; };'
refuses 'three is new' "${check[@]}"
library libsample.so.1 'V1 { global: one; local: *; }; V2 { two; } V1;'
refuses 'two@@V1' "${check[@]}"
library libsample.so.2 'V1 { global: one; two; local: *; };'
refuses 'SONAME changed' "${check[@]}"
