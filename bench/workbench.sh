#!/bin/bash
# Measures `modvm check` and `modvm build` over trees of scripts.
#
#   bench/workbench.sh MODVM speed DIALECT TREE [OPTION]...   MB of script text for each CPU second
#   bench/workbench.sh MODVM jobs TREE [OPTION]...            two jobs against one
#   bench/workbench.sh MODVM rebuild TREE FILE [OPTION]...    a build after FILE changed, against a full one
#   bench/workbench.sh MODVM growth TREE [OPTION]...          ten copies of a tree against one
#   bench/workbench.sh MODVM start                            a one-line script against lua5.4 -e ''
#
# The options go to modvm. Each time is the least of $RUNS runs (default 7), and the runs of a comparison
# alternate. TREE is copied to a temporary folder before anything in it is changed. Needs GNU time.
set -euo pipefail
export LC_ALL=C

if (($# < 2)); then
    sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
    exit 2
fi
modvm=$(realpath "$1")
measurement=$2
shift 2
runs=${RUNS:-7}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs a command, and adds its wall and CPU seconds to the sample named first. Real trees hold faults, so
# an exit status of 1 is fine.
sample() {
    local name=$1 status=0 TIMEFORMAT='%3R %3U %3S'
    shift
    { time "$@" >/dev/null 2>"$scratch/messages" || status=$?; } 2>>"$scratch/$name.sample"
    if ((status > 1)); then
        tail -n 5 "$scratch/messages" >&2
        exit "$status"
    fi
}

wall() { awk '{ print $1 }' "$scratch/$1.sample" | sort -g | head -n 1; }
cpu() { awk '{ print $2 + $3 }' "$scratch/$1.sample" | sort -g | head -n 1; }
ratio() { awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f", a / b }'; }

fresh_build() {
    rm -rf "$scratch/out" "$scratch/cache"
    sample "$1" "$modvm" build -o "$scratch/out" --cache "$scratch/cache" "${@:2}"
}

# Headers are counted once, however many scripts include them. Binary scripts are timed but not counted.
text_files() {
    local dialect=$1 tree=$2
    {
        "$modvm" check --list --dialect "$dialect" "${@:2}" | sed -n '/^passed over$/q; / (library)$/d; s/^  //p'
        if [[ $dialect == cob ]]; then find "$tree" -type f \( -iname '*.bos' -o -iname '*.h' \); fi
    } | sed 's|^\./||' | sort -u | grep -Eiv '\.(cob|qsp|gam|dat|mps|project|common)$'
}

speed() {
    local dialect=$1 megabytes
    megabytes=$(text_files "$@" | tr '\n' '\0' | xargs -0 cat | wc -c | awk '{ print $1 / 1e6 }')
    for ((run = 0; run < runs; run++)); do
        sample check "$modvm" check -j1 --dialect "$@"
        fresh_build build -j1 --keep-going --dialect "$@"
    done
    printf '%s: %.1f MB; check %s s, %s MB/s; build %s s, %s MB/s\n' "$dialect" "$megabytes" \
        "$(cpu check)" "$(ratio "$megabytes" "$(cpu check)")" "$(cpu build)" "$(ratio "$megabytes" "$(cpu build)")"
}

two_jobs() {
    for ((run = 0; run < runs; run++)); do
        for count in 1 2; do
            sample "check$count" "$modvm" check "-j$count" "$@"
            fresh_build "build$count" "-j$count" "$@"
        done
    done
    for name in check build; do
        echo "$name: one job $(wall ${name}1) s, two $(wall ${name}2) s: $(ratio "$(wall ${name}1)" "$(wall ${name}2)") times as fast"
    done
}

rebuild() {
    cp -R "$1" "$scratch/tree"
    for ((run = 0; run < runs; run++)); do
        fresh_build full "$scratch/tree" "${@:3}"
        echo >>"$scratch/tree/$2"
        sample again "$modvm" build "$scratch/tree" -o "$scratch/out" --cache "$scratch/cache" "${@:3}"
    done
    tail -n 1 "$scratch/messages"
    echo "full $(wall full) s, again $(wall again) s: $(ratio "$(wall again)" "$(wall full)") of the time"
}

growth() {
    mkdir "$scratch/ten"
    for copy in {0..9}; do cp -R "$1" "$scratch/ten/$copy"; done
    for ((run = 0; run < runs; run++)); do
        sample one "$modvm" check -j1 "$scratch/ten/0" "${@:2}"
        sample ten "$modvm" check -j1 "$scratch/ten" "${@:2}"
    done
    echo "check: one copy $(cpu one) s, ten $(cpu ten) s: $(ratio "$(cpu ten)" "$(cpu one)") times as long"
    for tree in ten/0 ten; do
        command time -q -f %M -o "$scratch/peak" "$modvm" check -j1 "$scratch/$tree" "${@:2}" 2>/dev/null || (($? == 1))
        echo "$(du -sk "$scratch/$tree" | cut -f 1) KiB of files: $(<"$scratch/peak") KiB of memory at most"
    done
}

thousand_times() {
    for ((i = 0; i < 1000; i++)); do "$@"; done
}

start() {
    printf 'ZVSE\n!#VRv1:S1;\n' >"$scratch/line.erm"
    printf '# start\nx = 1\n' >"$scratch/line.qsps"
    printf '■変数操作: CSelf10 = 1 + 0\n' >"$scratch/line.wolf"
    printf 'Create() { return 1; }\n' >"$scratch/line.bos"
    for ((run = 0; run < runs; run++)); do
        sample lua thousand_times lua5.4 -e ''
        for ending in erm qsps wolf bos; do sample "$ending" thousand_times "$modvm" run "$scratch/line.$ending"; done
    done
    for ending in erm qsps wolf bos; do
        echo "$ending: $(cpu "$ending") ms; lua5.4 $(cpu lua) ms: $(ratio "$(cpu "$ending")" "$(cpu lua)") times as long"
    done
}

case $measurement in
speed | rebuild | growth | start) "$measurement" "$@" ;;
jobs) two_jobs "$@" ;;
*)
    echo "unknown measurement '$measurement'" >&2
    exit 2
    ;;
esac
