#!/usr/bin/env bash
# emulate.sh PROGRAM [ARGUMENT]...: runs a program for aarch64 under QEMU, on the core that this is on.
#
# On x86-64, QEMU lets a load-acquire pass an earlier store-release. No aarch64 does, and on two cores
# it loses wake-ups. It is the static QEMU, since the other's plugins abort in a forked child.
read -ra about </proc/$$/stat
exec taskset --cpu-list "${about[38]}" qemu-aarch64-static -L /usr/aarch64-linux-gnu "$@"
