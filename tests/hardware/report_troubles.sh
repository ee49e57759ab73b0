#!/usr/bin/env bash
# axle-report with no accelerator, with steps that go wrong, and with things to keep private.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

install_and_move
report=$prefix/bin/axle-report

# becomes PROGRAM SCRIPT
becomes() {
    printf '#!/usr/bin/env bash\n%s\n' "$2" >"$prefix/$1"
    chmod +x "$prefix/$1"
}

exits 1 'no accelerator was found' "$report"
reports '^Result: FAILED: no accelerator was found' '^info +passed' '^cuda +skipped: ' \
    '^kernel +Linux' '<prefix>/lib'
omits "^conformance|$work"

exits 0 '^usage' "$report" --help
exits 2 'unexpected argument "now"' "$report" now
exits 2 'needs a value' "$report" --device
exits 2 'must be 1 to' "$report" --timeout 0
exits 2 'not a folder' "$report" --kernels none
exits 2 'cannot write' "$report" --output none/report
exits 1 'FAILED' "$report" --device nothing
reports '^conformance nothing:0 +FAILED'

# One step hangs and leaves a child, one crashes, one skips and one is missing.
becomes bin/axle-conformance "printf '[%s]' \"\$@\"; sleep 600 & echo \$! >child; wait"
becomes libexec/axle/heat 'echo last words; kill -SEGV $$'
becomes libexec/axle/cublas 'echo no GPU today; exit 77'
becomes bin/axle-trmm 'echo error while loading shared libraries: libopenblas.so.0: no; exit 127'
rm -f "$prefix/bin/axle-bench-cuda" "$prefix/libexec/axle/triton"
mkdir "my kernels"
exits 1 '2 of 7 steps went wrong' "$report" --device=cuda --timeout 4 --kernels "my kernels"
reports '^conformance cuda:0 +HUNG +stopped after 4 s' '^\[--device]\[cuda:0]\[--kernels]\[my kernels]' \
    '^heat cuda:0 +CRASHED +by SIGSEGV' '^last words' '^cublas cuda:0 +skipped +no GPU today' \
    '^benchmark cuda:0 +missing' '^triton cuda:0 +missing' '^trmm cuda:0 +missing +no libopenblas'
! grep -qs '^State:.[RS]' "/proc/$(cat child)/status" || fail "the hung step's child lives on"

# The report is on disk while a step runs, and is finished when the command is stopped.
rm child
"$report" --device cpu 2>/dev/null &
until [[ -s child ]]; do sleep 0.1; done
reports '^Result: UNFINISHED' '^conformance cpu:0 +UNFINISHED'
kill $!
wait $! && fail "an interrupted report succeeded"
reports '^Result: INTERRUPTED' '^conformance cpu:0 +UNFINISHED' '^\[--device]\[cpu:0]'

mkdir tools
printf '#!/bin/sh\necho node7.example.org\n' >tools/uname
printf '#!/bin/sh\necho NVIDIA H100, 580.65\n' >tools/nvidia-smi
chmod +x tools/*
rm "$prefix/bin/axle-conformance"
becomes libexec/axle/heat 'echo /srv/a+b/x /data/marjorie/marjorie_2 /home/bob/y node7 node77'
PATH=$work/tools:$PATH HOME=/srv/a+b USER=marjorie AXLE_TOKEN=secret CUDA_VISIBLE_DEVICES=3 \
    exits 1 MISSING "$report" --device cpu
reports '^~/x /data/<user>/<user>_2 /home/<user>/y <host> node77$' '^CUDA_VISIBLE_DEVICES=3$' \
    '^NVIDIA H100, 580'
omits 'marjorie|secret|example\.org|/bob'
