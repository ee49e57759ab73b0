#!/usr/bin/env bash
# axle trace summary.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

cat >known.json <<'END'
[
{"ph":"M","name":"axle_trace","pid":1,"tid":0,"args":{"version":1}},
{"ph":"M","name":"process_name","pid":1,"tid":0,"args":{"name":"host"}},
{"ph":"M","name":"process_name","pid":2,"tid":0,"args":{"name":"gpu:0"}},
{"ph":"M","name":"thread_name","pid":2,"tid":1,"args":{"name":"compute\u001b[2J"}},
{"ph":"X","cat":"call","name":"launch","pid":1,"tid":1,"ts":0,"dur":2,"args":{"calls":4}},
{"ph":"X","cat":"kernel","name":"small","pid":2,"tid":1,"ts":100,"dur":10,"args":{"n":1}},
{"ph":"X","cat":"kernel","name":"small","pid":2,"tid":1,"ts":120,"dur":30,"args":{"n":2}},
{"ph":"X","cat":"replay","name":"replay","pid":2,"tid":1,"ts":115,"dur":40,"args":{"n":2}},
{"ph":"X","cat":"wait","name":"wait","pid":2,"tid":1,"ts":155,"dur":45,"args":{"n":3}},
{"ph":"B","cat":"kernel","name":"large","pid":2,"tid":1,"ts":200,"args":{"n":4}},
{"ph":"X","cat":"copy","name":"copy host to gpu:0","pid":2,"tid":2,"ts":100,"dur":100,"args":{"n":1,"bytes":500000}},
{"ph":"E","cat":"kernel","name":"large","pid":2,"tid":1,"ts":500,"args":{"n":4}},
{"ph":"X","cat":"range","name":"step","pid":2,"tid":1,"ts":100,"dur":400,"args":{}},
{"ph":"C","name":"dropped","pid":1,"tid":0,"ts":500,"args":{"records":7}}
]
END
"$axle" trace summary known.json --json >summary.json
holds summary.json '.kernels | map([.name, .count, .total_us, .max_us]) == [["large", 1, 300, 300], ["small", 2, 40, 30]]'
holds summary.json '.streams | map([.number, .commands, .busy_us, .waiting_us]) == [[1, 3, 350, 45], [2, 1, 100, 0]]'
holds summary.json '.active_us == 400 and .dropped == 7 and .ended == false and .calls[0].count == 4'
"$axle" trace summary - <known.json >text
for line in '300.000 us +88.2% +1 .* gpu:0 +large$' '0.500 +5.00 +gpu:0 +copy host to gpu:0$' \
    '350.000 us +87.5% +3 +45.000 us +1 +gpu:0 +compute\?\[2J$' '^7 records were dropped' 'not ended'; do
    grep -qE "$line" text || fail "no \"$line\" in $(cat text)"
done

# As other tools may leave it.
jq . known.json | sed 's/$/\r/' | "$axle" trace summary - | diff text -

# A death in the middle of a write, at any byte of an event.
AXLE_TRACE=t.json "$traced" open launch=10 sync close
last=$(grep -b '"cat":"kernel"' t.json | tail -n 1 | cut -d: -f1)
for cut in -2 -1 0 1 4 13 50 70; do
    head -c $((last + cut)) t.json | "$axle" trace summary - --json >summary.json
    holds summary.json '.kernels[0].count == 9 and .ended == false'
done

refuses 'No such file' "$axle" trace summary none.json
refuses 'Is a directory' "$axle" trace summary .
refuses 'it is empty' "$axle" trace summary /dev/null
refuses "not a trace of Axle's" "$axle" trace summary summary.json
refuses 'another version' "$axle" trace summary <(sed 's/"version":1/"version":2/' t.json)
refuses 'damaged after event 5' "$axle" trace summary <(sed 's/"name":"small"/small/' known.json)
refuses 'a file must follow' "$axle" trace summary
refuses 'summary must follow' "$axle" trace t.json

# A file larger than the memory that the command may have. Sanitizers need more for themselves.
if ! grep -q __asan_init "$axle"; then
    AXLE_TRACE=t.json "$traced" open launch=50000 sync close
    (ulimit -d 4096 && "$axle" trace summary t.json --json >summary.json)
    holds summary.json '.kernels[0].count + .dropped >= 50000 and .ended'
fi
