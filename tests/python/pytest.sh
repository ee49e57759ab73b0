#!/usr/bin/env bash
# pytest.sh PYTHON ARGUMENT...: runs pytest, or skips if that Python lacks it.
set -euo pipefail

if ! "$1" -c 'import sys, numpy, pytest; assert sys.version_info >= (3, 11)' 2>/dev/null; then
    echo "SKIPPED Python tests: $1 is not a Python from 3.11 on with NumPy and pytest"
    [[ ${AXLE_REQUIRE_DRIVERS:-} ]] && exit 1
    exit 77
fi
exec "$1" -m pytest -q -rsf --tb=short -p no:cacheprovider -W error "${@:2}"
