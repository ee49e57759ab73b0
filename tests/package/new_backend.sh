#!/usr/bin/env bash
# axle new-backend writes a whole project, or says why not and leaves nothing.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

install_moved
axle=$prefix/bin/axle
mkdir place
cd place

for name in '' MyChip my-chip 'my chip' ../up $'chip\r' '%s%n' abcdefghijklmnopqrstuvwxyz012345; do
    refuses 'cannot name a backend: use 1 to 31 of a-z, 0-9 and _' "$axle" new-backend "$name"
done
refuses 'a backend "cpu" already' "$axle" new-backend cpu
refuses 'a name must follow' "$axle" new-backend
refuses 'does not take "three"' "$axle" new-backend one two three
refuses 'does not take "--json"' "$axle" new-backend one --json
refuses 'directory "no/such": No such file' "$axle" new-backend chip no/such
refuses 'directory "/dev/null/chip": Not a directory' "$axle" new-backend chip /dev/null/chip
if ((EUID != 0)); then # root may write anywhere
    mkdir -m 555 ../locked
    refuses 'directory "../locked/chip": Permission denied' "$axle" new-backend chip ../locked/chip
fi
# The first file fits in 1 KiB, and the second does not.
(ulimit -f 1 && refuses 'cannot write "chip/backend.c": File too large' "$axle" new-backend chip)
[[ -z $(ls -A) && ! -e ../up ]] || fail "a refusal left something behind: $(ls -A)"

mkdir folder
echo mine | tee file >folder/backend.c
ln -s nowhere link
for name in folder file link; do
    refuses "\"$name\" exists already" "$axle" new-backend $name
done
[[ $(cat file folder/*) == $'mine\nmine' && ! -e nowhere ]] || fail "a refusal changed what was there"

# The commands that it prints work as they are, with the longest name and in an odd folder.
name=0bcdefghijklmnopqrstuvwxyz_1234
"$axle" new-backend -- $name "-it's a \$folder" >said
eval "$(grep -E '^    (cd|cmake) ' said)" >"$work/log" 2>&1 || fail "$(cat "$work/log")"
AXLE_BACKEND_PATH=build prints "^$name 1 device" "$axle" info
(($(wc -l <backend.c) <= 150)) || fail "the backend has more than 150 lines"
if grep -i mychip backend.c CMakeLists.txt; then
    fail "the template's name is left"
fi

sed -i "s/axle_add_backend($name/axle_add_backend(My-Chip/" CMakeLists.txt
refuses '"My-Chip" cannot name a backend' cmake -B build
sed -i "s/My-Chip/$name/" CMakeLists.txt
rm "$prefix/bin/axle-conformance"
refuses 'lacks the component "conformance"' cmake -B build
prints 'needs axle-conformance, which this installation lacks' "$axle" new-backend untested

prints 'against an installed Axle, which this is not' "$build_dir/bin/axle" new-backend early
