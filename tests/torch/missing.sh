#!/usr/bin/env bash
echo "SKIPPED torch: PyTorch is not installed; ./dev test --all fetches it"
[[ ${AXLE_REQUIRE_DRIVERS:-0} == 0 ]] && exit 77
