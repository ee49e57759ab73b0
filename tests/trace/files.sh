#!/usr/bin/env bash
# What the file holds, however the program and the disk behave.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

AXLE_TRACE=t.json "$traced" open=compute begin=step launch=300 fill=4096 replay=2 interleave=50 end \
    sync rest close
holds t.json '.[0].name == "axle_trace" and .[0].args.version == 1 and ended and nested'
holds t.json 'count("kernel") == 302 and count("range") == 52 and labels == ["compute"]'
holds t.json 'map(select(.name == "launch")) | count("call") == 302'
holds t.json 'slices("fill")[0] | .args.bytes == 4096 and (.args["GB/s"] - 4.096 / .dur | fabs) < 0.002'
holds t.json 'slices("kernel")[0] | .name == "visit" and .args.grid == [1, 1, 1]'

# With the checker, which refuses the second stream's fill.
refuses 'race: ' env AXLE_TRACE=t.json AXLE_CHECK=1 "$traced" open launch=9 fill=8 replay=2 stream fill=8
holds t.json 'ended and nested and (map(select(.name == "fill")) | count("call") == 1)'

# Any bytes in a name. jq takes broken UTF-8, so iconv and the axle command look too.
odd=$'q"b\\n\n\t\x01\x7f \xc3\xa9\xe2\x82\xac\xf0\x9f\x99\x82 \xff\xc3 \xc0\x80 \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x82'
AXLE_TRACE=t.json "$traced" "open=$odd" "begin=$(printf '\1%.0s' {1..2047})€" end sync close
iconv -f UTF-8 -t UTF-16 t.json >/dev/null
"$axle" trace summary t.json >/dev/null
holds t.json 'labels[0] | gsub("\ufffd"; "?") == "q\"b\\n\n\t\u0001\u007f é€🙂 ?? ?? ??? ???? ??"'
holds t.json 'slices("range") | map(.name | length) == [2048, 2048]'

# Exit with work in flight and nothing released (P4).
AXLE_TRACE=t.json "$traced" open launch=5 sync begin=open hang exit
holds t.json 'ended and count("kernel") == 5 and any(.ph == "B" and .name == "open")'

# SIGKILL and SIGABRT straight after a sync.
for signal in 9 6; do
    (AXLE_TRACE=t.json "$traced" open launch=20 sync die=$signal || true) 2>/dev/null
    holds t.json 'count("kernel") == 20 and (ended | not)'
done

# A program that hangs, and makes no further call.
AXLE_TRACE=hung.json "$traced" open launch=3 hang sync &
eventually grep -q '"B","cat":"kernel"' hung.json
eventually grep -q '"B","cat":"sync"' hung.json
kill -9 $! && { wait $! || true; } 2>/dev/null
holds hung.json 'count("kernel") == 3'
"$axle" trace summary hung.json --json >summary.json
holds summary.json '.unfinished | map(.name) | sort == ["stream sync", "visit"]'

# A consumer that is stuck holds up no stream (S2), and what does not fit is counted.
AXLE_LOG=warning AXLE_TRACE=t.json "$traced" stall open flood=20000 launch=1000 sync resume close 2>log
grep -q 'the trace is dropping records' log || fail "no warning of the drops"
dropped=$(tail -n 2 t.json | grep -oP '"dropped":\K\d+')
ranges=$(grep -cE '^\{"ph":"[XE]","cat":"range"' t.json)
((ranges > 10000 && ranges < 20000 && ranges + dropped >= 20000 && ranges + dropped <= 22001)) ||
    fail "$ranges ranges were written, and $dropped records dropped"

# Files that cannot be written.
refuses 'cannot write the trace to "none/t.json": No such file' env AXLE_TRACE=none/t.json "$traced" open
refuses 'Is a directory' env AXLE_TRACE=. "$traced" open
refuses 'No space left on device' env AXLE_TRACE=/dev/full "$traced" open
refuses 'File name too long' env AXLE_TRACE="$(printf 'x%.0s' {1..5000})" "$traced" open
(
    ulimit -f 200
    refuses 'AXLE_ERROR_INVALID_STATE: cannot write the trace to "t.json": File too large' \
        env AXLE_TRACE=t.json "$traced" open launch=3 sync flush launch=3000 sync flush
    prints '^axle: error: cannot write the trace' \
        env AXLE_TRACE=u.json "$traced" open launch=3000 sync close
    prints '^last error: .*pattern' env AXLE_TRACE=u.json "$traced" open flush limit=1 begin=last \
        blunder close error
)
holds t.json 'count("kernel") >= 3 and (ended | not)'

# Pipes: one that is read, one that is closed, and one that is never read (P1, P4).
AXLE_TRACE=/dev/stdout "$traced" open launch=2000 sync close | cat >piped.json
holds piped.json 'ended and count("kernel") == 2000'
mkfifo pipe go
refuses 'a pipe that has no reader yet' env AXLE_TRACE=pipe "$traced" open
exec 3<>pipe 4<>go
AXLE_TRACE=pipe "$traced" open read launch=1 sync flush <&4 3>&- 2>said &
read -r <&3
exec 3>&-
echo >&4
wait $! && fail "a closed pipe went unnoticed"
grep -q 'Broken pipe' said || fail "a closed pipe gave: $(cat said)"
exec 3<>pipe
prints 'its reader took nothing' env AXLE_TRACE=pipe "$traced" open launch=2000 sync exit
