#!/usr/bin/env bash
# The headers, the exported symbols, and who depends on whom.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
library=$build_dir/lib/libaxle.so.1
strict=(-Wall -Wextra -Wpedantic -Wpadded -Werror -fsyntax-only -I "$source_dir/include")

for header in "$source_dir"/include/axle/*.h; do
    [[ $header == */kernel.h ]] && continue
    cc -std=c99 "${strict[@]}" -x c "$header"
    c++ -std=c++11 "${strict[@]}" -x c++ "$header"
done

cc -E -P -I "$source_dir/include" "$source_dir/include/axle/axle.h" | tr '\n' ' ' |
    grep -oP 'visibility\("default"\)\)\)[^(]*\Kaxle_\w+(?=\()' | sort >declared
nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' | sed 's/@@AXLE_.*//' | sort >exported
diff declared exported || fail "the library does not export just what the headers declare"

if objdump -p "$library" | grep NEEDED | grep -Ev 'lib(c|dl|pthread)\.so|ld-linux'; then
    fail "the library needs more than the C library"
fi
strip -o stripped "$library"
size=$(stat -c %s stripped)
if grep -qx 'CMAKE_BUILD_TYPE:STRING=Release' "$build_dir/CMakeCache.txt" && ((size >= 300 * 1024)); then
    fail "the library has $size bytes when stripped, and must stay under 300 KiB"
fi
for plugin in "$build_dir"/lib/axle/*.so; do
    [[ $(nm -D "$plugin" | awk '/axle/ || $2 == "T" { print $NF }') == axle_backend_entry ]] ||
        fail "$plugin must export its entry point alone, and not link to the core"
done

layers=(os base loader sched device stream pool graph check trace layers api)
diff <(printf '%s\n' "${layers[@]}" cli | sort) <(find "$source_dir/src" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort) ||
    fail "each folder of src needs a place in the order of layers"
for ((i = 0; i < ${#layers[@]}; i++)); do
    for higher in "${layers[@]:i+1}"; do
        if grep -rn "#include \"$higher/" "$source_dir/src/${layers[i]}"; then
            fail "src/${layers[i]} includes the higher layer $higher"
        fi
    done
done
