#!/usr/bin/env bash
# Random programs must still read what their model reads, and their timelines must make sense.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
programs=$build_dir/tests/programs/test_programs

AXLE_TRACE=host.json "$programs" cpu mock 1 3
AXLE_TRACE=timed.json "$programs" hip cpu 1001 3
for file in *.json; do
    holds "$file" 'nested and arrows_go_forward'
    "$axle" trace summary "$file" >/dev/null
done
grep -qh '"ph":"f"' timed*.json || fail "there is no arrow"
