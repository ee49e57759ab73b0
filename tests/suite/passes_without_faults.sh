#!/usr/bin/env bash
# The faulty plugin passes with no bug. Its lazy queues, which the bugs in ordering build on, fail
# only the test that suite_catches_faults gives them, so those bugs are caught on their own account.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

lacks='capability (clusters|cooperative_launch|host_memory|native_handles|foreign_capture) is'
conform=(bash "$source_dir/tests/conform.sh" "$lacks" "${on_faulty[@]}")
WITH_GIGABYTES=1 WITHOUT=sizes_past_32_bits "${conform[@]}" >output || fail "$(tail -n 40 output)"
tail -n 1 output
AXLE_FAULT=starts_no_work_unasked "${conform[@]}" --exclude capability_queues_start_work >output ||
    fail "$(tail -n 40 output)"
