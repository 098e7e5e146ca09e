#!/bin/sh
# Runs one libFuzzer target, and says what it found and how to see that again.
# Usage: run.sh BUILD SECONDS|brief TARGET
set -eu

build=$1 length=$2 target=$3
here=$(dirname "$0")
log=$build/logs/$target.log

if [ "$length" = brief ]; then
    # From the seeds alone, so that every run tries the same inputs.
    corpus=$(mktemp -d)
    trap 'rm -rf "$corpus"' EXIT
    set -- -seed=1 -runs=5000 -reload=0
else
    corpus=$build/corpus/$target
    set -- -max_total_time="$length"
fi

mkdir -p "$corpus" "$build/logs" "$build/findings"
if UBSAN_OPTIONS=print_stacktrace=1 "$build/targets/$target" "$@" -max_len=2048 -timeout=25 \
    -dict="$here/words/$target.dict" -artifact_prefix="$build/findings/$target-" \
    "$corpus" "$here/seeds/$target" >"$log" 2>&1; then
    awk -v target="$target" '$2 == "DONE" {
        printf "  %-12s nothing found in %s inputs, which reached %s edges\n", target, substr($1, 2), $4
    }' "$log"
    exit 0
fi

grep -v '^#[0-9]' "$log" | tail -n 60 >&2
finding=$(sed -n 's/.*Test unit written to //p' "$log")
echo "$target failed. Its whole log is $log." >&2
[ -z "$finding" ] || echo "To replay it: $build/targets/$target $finding" >&2
exit 1
