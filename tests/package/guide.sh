#!/usr/bin/env bash
# Follows docs/writing-a-backend.md as a vendor does, with only the installed package.
# The third argument is the part to follow: "backend", or "table" and then a simulated SDK's root.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=follow.sh
source "$source_dir/tests/package/follow.sh"

install_moved
export AXLE=$prefix PATH=$prefix/bin:$PATH CFLAGS='-Wall -Wextra -Wpedantic -Werror'
page=$prefix/share/doc/axle/writing-a-backend.md

backend_steps=('1. Start' '2. Call your driver' '3. Fills' '4. Queues and events' '5. Kernels' '6. Install')
groups_step='7. The other groups'
table_step='A driver that copies CUDA'
diff <(sed -n 's/^## //p' "$page") <(printf '%s\n' "${backend_steps[@]}" "$groups_step" "$table_step") ||
    fail "the guide's sections are not the ones that are followed"

# passed BACKEND RULE...: the step's own run of the suite passed some tests of each rule.
passed() {
    local rule
    for rule in "${@:2}"; do
        prints "^$1:0 $rule pass\$" jq -r '.results[] | "\(.device) \(.rule) \(.outcome)"' \
            build/conformance.json
    done
}

# has_native BACKEND CAPABILITY...: of the capabilities that the guide adds, just these are native.
has_native() {
    local native
    native=$(AXLE_BACKEND_PATH=build axle info --json | jq -r --arg device "$1:0" '.devices[] |
        select(.name == $device).capabilities | {fill, queues, kernels} |
        map_values(select(. == "native")) | keys_unsorted | join(" ")')
    [[ $native == "${*:2}" ]] || fail "$1 has native \"$native\", and not \"${*:2}\""
}

follow_backend() {
    local native=() gains=('' '' fill queues kernels) step
    for step in "${!gains[@]}"; do
        rm -f build/conformance.json
        follow "$page" "${backend_steps[step]}"
        native+=(${gains[step]:+"${gains[step]}"})
        has_native mychip "${native[@]}"
        passed mychip S1 E1 M2
    done
    passed mychip K1 K2 K3 K4
    if grep -e --kernels build/conformance.json; then
        fail "those tests lack an image for the chip"
    fi
    follow "$page" "${backend_steps[-1]}"
    prints '^mychip +1 device' axle info

    # The last step has no commands, only filters.
    grep -oE -- '--filter \w+' "$page" | xargs axle-conformance --list >/dev/null ||
        fail "a filter of the guide's chooses no test"
}

follow_table() {
    export MYGPU_HOME=$1
    shorten bin/axle-conformance --exclude sizes_past_32_bits # conformance_cuda has the engine's turn
    follow "$page" "$table_step"
    has_native mygpu fill queues kernels
    passed mygpu S1 E1 M2 V2
    [[ $(nm -D --defined-only build/libaxle_mygpu.so | awk '{ print $NF }') == axle_backend_entry ]] ||
        fail "the plugin exports more than its entry point"
    MYGPU_HOME='' AXLE_BACKEND_PATH=build prints '^mygpu +skipped: .*AXLE_MYGPU_LIBRARY' axle info

    # The installed headers are enough for each of Axle's own tables.
    cc -fsyntax-only -Werror -D_GNU_SOURCE -I "$prefix/include" -I "$prefix/include/axle/engine" \
        "$source_dir"/backends/{cuda,cudart,hip,musa,ppu}/*.c
}

"follow_$3" "${@:4}"
