#!/usr/bin/env bash
# Tries Axle on this machine's accelerators, and writes a report that can be sent on. It needs only
# its own prefix, bash 4.4, coreutils, grep and sed.
set -uo pipefail
export LC_ALL=C

bin=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
libexec=$bin/@bin_to_libexec@/axle
[[ -e $bin/../CMakeCache.txt ]] && libexec=$bin # a build tree has them all together

usage() {
    cat <<'END'
usage: axle-report [--device NAME]... [--kernels DIR] [--output FILE] [--timeout SECONDS]
  --device   only this device; may be repeated (every accelerator, and cudart beside cuda)
  --kernels  more kernel images, for axle-conformance
  --output   where the report goes (axle-report.txt)
  --timeout  the time limit of each step (600)
  --version  print the version
END
}

refuse() {
    echo "axle-report: $1" >&2
    exit 2
}

devices=() kernels=() output=axle-report.txt limit=600
while (($#)); do
    [[ $1 == --*=* ]] && set -- "${1%%=*}" "${1#*=}" "${@:2}"
    case $1 in
    -h | --help)
        usage
        exit
        ;;
    --version)
        echo "axle-report @PROJECT_VERSION@"
        exit
        ;;
    --device | --kernels | --output | --timeout) [[ ${2:-} ]] || refuse "$1 needs a value" ;;&
    --device)
        name=${2,,}
        [[ $name == *:* ]] || name+=:0
        [[ " ${devices[*]} " == *" $name "* ]] || devices+=("$name")
        ;;
    --kernels)
        [[ -d $2 ]] || refuse "--kernels is \"$2\", which is not a folder"
        kernels=(--kernels "$2")
        ;;
    --output) output=$2 ;;
    --timeout)
        [[ $2 =~ ^[1-9][0-9]{0,5}$ ]] || refuse "--timeout is \"$2\"; it must be 1 to 999999 seconds"
        limit=$2
        ;;
    *) refuse "unexpected argument \"$1\""$'\n'"$(usage)" ;;
    esac
    shift 2
done

# Privacy

# Prints a sed command that replaces a text where it is not part of a longer word.
hide() {
    local text
    # shellcheck disable=SC2001 # older bash cannot refer to the match
    text=$(sed 's/[][\\.*^$+?(){}|/]/\\&/g' <<<"$1")
    printf 's/(^|[^[:alnum:]])%s($|[^[:alnum:]])/\\1%s\\2/g\n' "$text" "$2"
}

# These name nobody, and hiding them would garble the report.
is_generic() {
    [[ $1 =~ ^(.?|axle|cpu|cuda|dev|gpu|hip|host|localhost|nvidia|rocm|root|test|user)$ ]]
}

privacy_rules() {
    local name prefix host
    prefix=$(dirname "$bin")
    host=$(uname -n)
    [[ $prefix =~ ^/(usr|usr/local)?$ ]] || hide "$prefix" '<prefix>'
    [[ ${HOME:-} == /?* ]] && hide "${HOME%/}" '~'
    echo 's#/home/[^/:[:space:]]+#/home/<user>#g'
    printf '%s\n' 's/(uuid +)[0-9a-f-]{36}/\1<uuid>/' # it names one card in the world
    for name in "$host" "${host%%.*}"; do
        is_generic "$name" || hide "$name" '<host>'
    done
    for name in "$(id -un 2>/dev/null)" "${USER:-}" "${LOGNAME:-}" "${SUDO_USER:-}"; do
        is_generic "$name" || hide "$name" '<user>'
    done
}

# Twice, since two neighbouring matches share the character between them.
make_fit_to_send() {
    tr -d '\000-\010\013-\037' | sed -E -e "$rules" -e "$rules"
}

# The machine

# field FILE NAME: the first value of that name, in /proc's or os-release's manner.
field() {
    sed -nE "/^$2[[:space:]]*[:=]/{s/^[^:=]*[:=][[:space:]]*//;s/\"//g;p;q}" "$1" 2>/dev/null
}

# From the kernel, so that a card shows even if Axle cannot see it.
describe_cards() {
    local card driver release
    for card in /sys/bus/pci/devices/*; do
        # Display controllers, co-processors and accelerators
        grep -Eqs '^0x(03|0b40|12)' "$card/class" || continue
        driver=$(readlink "$card/driver")
        release=$(cat "$card/driver/module/version" 2>/dev/null)
        driver=${driver:-none}
        echo "PCI $(<"$card/vendor"):$(<"$card/device"), kernel driver ${driver##*/} $release"
    done | sort | uniq -c | sed -E 's/^ *([0-9]+)/\1 x/' | grep . || echo "none on the PCI bus"
    sed 's/^/ROCm /' "${ROCM_PATH:-/opt/rocm}/.info/version" 2>/dev/null
    if command -v nvidia-smi >/dev/null; then
        limit=20 run_limited "$work/smi" nvidia-smi --format=csv \
            --query-gpu=name,driver_version,memory.total,memory.used,compute_mode,mig.mode.current
        cat "$work/smi"
    fi
}

describe_settings() {
    local name
    for name in $(compgen -e); do
        case $name in
        AXLE_BACKEND_PATH | AXLE_CPU_THREADS | AXLE_DEVICE | AXLE_LOG | AXLE_*_LIBRARY | AXLE_SIM_* | \
            *_VISIBLE_DEVICES | CUDA_DEVICE_MAX_CONNECTIONS | CUDA_DEVICE_ORDER | CUDA_FORCE_PTX_JIT | \
            CUDA_HOME | CUDA_LAUNCH_BLOCKING | CUDA_MODULE_LOADING | CUDA_PATH | GPU_MAX_HW_QUEUES | \
            HIP_LAUNCH_BLOCKING | HIP_PATH | HSA_ENABLE_SDMA | HSA_OVERRIDE_GFX_VERSION | HSA_XNACK | \
            ROCM_PATH | PPU_HOME | PPU_SDK | MUSA_HOME | MUSA_PATH | MUSA_ROOT | OCL_ICD_VENDORS | \
            LD_LIBRARY_PATH | LD_PRELOAD) echo "$name=${!name}" ;;
        esac
    done | grep . || echo none
}

describe_machine() {
    echo "== Machine"
    echo "system     $(field /etc/os-release PRETTY_NAME)"
    echo "kernel     $(uname -srm)"
    echo "libc       $(getconf GNU_LIBC_VERSION 2>/dev/null || echo unknown)"
    echo "processor  $(field /proc/cpuinfo 'model name'), $(nproc) threads"
    echo "memory     $(field /proc/meminfo MemTotal)"
    printf '\n== Cards and drivers\n'
    describe_cards
    printf '\n== Settings\n'
    describe_settings
}

# Steps. Each has a title, an outcome and a note, and perhaps its output in $work/<index>.

titles=() outcomes=() notes=()
failures=0 verdict=UNFINISHED running=''

write_report() {
    local i
    {
        echo "Report of $version, $began"
        printf 'Result: %s\n\n== Summary\n' "$verdict"
        for i in "${!titles[@]}"; do
            printf '%-22s %-10s %.160s\n' "${titles[i]}" "${outcomes[i]}" \
                "$(make_fit_to_send <<<"${notes[i]}")" # before a name is cut in two
        done
        echo
        {
            cat "$work/machine"
            for i in "${!titles[@]}"; do
                [[ -e $work/$i ]] || continue
                printf '\n== %s: %s\n' "${titles[i]}" "${outcomes[i]}"
                if (($(wc -l <"$work/$i") > 4000)); then
                    head -n 2000 "$work/$i" && echo '[lines left out]' && tail -n 2000 "$work/$i"
                else
                    cat "$work/$i"
                fi
            done
        } | make_fit_to_send
    } >"$work/report" && cat "$work/report" >"$output"
}

# So that a card which takes the machine down still leaves a report.
save_so_far() {
    [[ -f $output ]] && write_report && sync -- "$output" 2>/dev/null
}

begin_step() {
    titles+=("$1") outcomes+=(UNFINISHED) notes+=('')
    printf '%-22s ' "$1" >&2
}

# end_step OUTCOME NOTE. An outcome in capitals is a failure.
end_step() {
    outcomes[-1]=$1 notes[-1]=$2
    [[ $1 == [A-Z]* ]] && ((++failures))
    printf '%-10s %.160s\n' "$1" "$2" >&2
}

# timeout leads a process group of its own, which holds all that the step started.
stop_running() {
    [[ $running ]] && kill -KILL -- "-$running" 2>/dev/null
    running=''
}

# run_limited FILE COMMAND...: in the background, so that a signal is handled at once.
run_limited() {
    local status
    timeout --kill-after=5 "$limit" "${@:2}" >"$1" 2>&1 </dev/null &
    running=$!
    wait "$running" 2>/dev/null
    status=$?
    stop_running
    return $status
}

# step TITLE PROGRAM [ARGUMENT]...: sets `log` to the file that has its output.
step() {
    local program=$libexec/$2 missing=missing status started note
    [[ $2 == axle* ]] && program=$bin/$2
    [[ $2 == axle || $2 == axle-conformance ]] && missing=MISSING # every installation has these
    log=$work/${#titles[@]}
    begin_step "$1"
    if [[ ! -x $program ]]; then
        end_step $missing "this installation has no $2"
        return
    fi
    save_so_far
    started=$SECONDS
    run_limited "$log" "$program" "${@:3}"
    status=$?
    # The note is the first complaint of a program that failed, or else its last line.
    note=$(grep -am 1 "^$2: " "$log" | tr -d '\000-\037')
    [[ $note && $status != 0 ]] || note=$(grep -a . "$log" | tail -n 1 | tr -d '\000-\037' | tr -s ' ')
    if ((status == 0)); then
        end_step passed "$([[ $2 == axle ]] || echo "$note")"
    elif (((status == 124 || status == 137) && SECONDS - started >= limit)); then
        end_step HUNG "stopped after $limit s"
    elif ((status > 128 && status <= 192)); then
        end_step CRASHED "by SIG$(kill -l $status)"
    elif ((status == 127)) && [[ $note =~ shared\ libraries:\ (libcu(dart|blas)[^:]*) ]]; then
        end_step missing "no ${BASH_REMATCH[1]}; CUDA_HOME or LD_LIBRARY_PATH can lead to it"
    elif ((status == 127)) && [[ $note =~ shared\ libraries:\ (lib(openblas|mpi)[^:]*) ]]; then
        end_step missing "no ${BASH_REMATCH[1]}"
    elif ((status == 77)) || [[ $note == 'heat: AXLE_ERROR_UNSUPPORTED: '* ]]; then
        end_step skipped "$note"
    else
        end_step FAILED "${note:-it exited with $status}"
    fi
}

# The devices in `axle info`'s output that are not processors.
accelerators_in() {
    sed -nE '/^[^ ]+:[0-9]+  /{s/ .*//;h};/^  hardware +(gpu|accelerator),/{g;p}' "$1" 2>/dev/null
}

# Sets `found`, and `devices` unless the user has. cudart starts only when it is named.
find_devices() {
    local cudart sought
    step info axle info
    mapfile -t found < <(accelerators_in "$log")
    sought=" ${devices[*]:-${found[*]/#cuda:/cudart:}}"
    if [[ $sought == *" cudart:"* && " ${found[*]}" != *" cudart:"* ]]; then
        AXLE_DEVICE=cudart step "info cudart" axle info
        cudart=$(accelerators_in "$log" | grep -m 1 ^cudart:)
        if [[ $cudart ]]; then
            found+=("$cudart")
        elif ((${#devices[@]} == 0)); then
            begin_step "all on cudart"
            end_step skipped "$(sed -n 's/^cudart  *skipped: //p' "$log" 2>/dev/null)"
        fi
    fi
    ((${#devices[@]})) || devices=("${found[@]}")
}

try_device() {
    local path=${LD_LIBRARY_PATH:-} precision=d root
    step "conformance $1" axle-conformance --device "$1" "${kernels[@]}"
    step "heat $1" heat --device "$1"
    [[ $1 =~ ^(cuda|cudart|hip): ]] && step "triton $1" triton "$1"
    for root in "${CUDA_HOME:-}" "${CUDA_PATH:-}"; do
        [[ $root ]] && path+=${path:+:}$root/lib64:$root/lib
    done
    [[ $1 =~ ^(cuda|cudart|hip): ]] || precision=s # many others have no double
    LD_LIBRARY_PATH=$path step "trmm $1" axle-trmm --device "$1" --precision $precision \
        -m 4096 -n 4096 --compare --repeat 3
    [[ $1 == cuda:* || $1 == cudart:* ]] || return
    LD_LIBRARY_PATH=$path step "cublas $1" cublas "${1#*:}" "${1%:*}"
    LD_LIBRARY_PATH=$path step "benchmark $1" axle-bench-cuda --device "$1"
}

finish() {
    verdict=$1
    write_report || refuse "cannot write \"$output\""
    printf '\nResult: %s\nThe report is in %s\n' "$verdict" "$output" >&2
    exit "$2"
}

[[ -p $output ]] || { true >>"$output"; } 2>/dev/null || refuse "cannot write \"$output\""
work=$(mktemp -d) || refuse "cannot make a temporary folder"
trap 'stop_running; rm -rf "$work"' EXIT
ulimit -c 0 # a GPU program's core file is huge
rules=$(privacy_rules)
began=$(date -u '+%F %R UTC')
version=$("$bin/axle" --version 2>/dev/null) || version="an unknown version of Axle"
describe_machine >"$work/machine"
trap 'stop_running; finish "INTERRUPTED" 130' HUP INT TERM

find_devices
for device in "${devices[@]}"; do
    try_device "$device"
done

problems=''
((failures)) && problems="$failures of ${#titles[@]} steps went wrong"
((${#found[@]})) || problems+="${problems:+, and }no accelerator was found"
[[ $problems ]] && finish "FAILED: $problems" 1
left_out=$(printf '%s\n' "${outcomes[@]}" | grep -cv passed)
((left_out)) && finish "passed, but $left_out of ${#titles[@]} steps did not run" 0
finish passed 0
