#!/usr/bin/env bash
# conform.sh REASONS COMMAND...: runs axle-conformance, and also fails if a test was skipped for a
# reason that does not match the pattern REASONS, or that names no capability.
#
# KNOWN_FAILURES names, with commas between, the tests that a driver's own bug fails. Just those
# must fail. Two tests take seconds for their gigabytes, and run only if WITH_GIGABYTES is set.
# WITHOUT has filters, with commas between, for more tests to leave out.
set -euo pipefail
results=$(mktemp)
trap 'rm -f "$results"' EXIT

slow=(--exclude sizes_past_32_bits --exclude more_than_the_total)
[[ ${WITH_GIGABYTES:-} ]] && slow=()
IFS=, read -ra filters <<<"${WITHOUT:-}"
slow+=("${filters[@]/#/--exclude=}")
# These say nothing about the backend.
reasons="$1|Sanitizer|only cpu-elf has those|GiB to spare"

status=0
"${@:2}" "${slow[@]}" --json "$results" || status=$?
known=$(tr , '\n' <<<"${KNOWN_FAILURES:-}" | sort)
[[ $known ]] && ((status == 1)) && status=0
((status == 0)) || exit "$status"

failed=$(jq -r '.results[] | select(.outcome == "fail") | .test +
    if .detail | test("(^|\n)it (hangs|crashed|exited):") then ": " + .detail else "" end' "$results" | sort)
if [[ $failed != "$known" ]]; then
    printf 'FAILED: these tests are known to fail:\n%s\nbut these did:\n%s\n' "$known" "$failed" >&2
    exit 1
fi
unexpected=$(jq -r --arg reasons "$reasons" '.results[] |
    select(.outcome == "skip" and (.detail | test($reasons) | not)) | "\(.test): \(.detail)"' "$results")
if [[ $unexpected ]]; then
    printf 'FAILED: these tests should have run:\n%s\n' "$unexpected" >&2
    exit 1
fi
vague=$(jq -r '.results[] | select(.outcome == "skip") | .detail |
    select(test("^the (capability \\w+ (is|cannot be tested)|limit max_)|Sanitizer") | not)' "$results")
if [[ $vague ]]; then
    printf 'FAILED: these skips name no capability and no limit:\n%s\n' "$vague" >&2
    exit 1
fi
