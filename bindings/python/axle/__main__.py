"""`python -m axle info` and the rest: the package's own copy of the `axle` command."""

import os
import sys

from ._paths import get_prefix

if __name__ == "__main__":
    command = os.path.join(get_prefix(), "bin", "axle")
    os.execv(command, [command, *sys.argv[1:]])
