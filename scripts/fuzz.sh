#!/usr/bin/env bash
# fuzz.sh PROGRAM [OPTION...]: runs one fuzzer from its seeds. What it learns and finds stays beside the program.
set -euo pipefail

program=$1
seeds=$(dirname "${BASH_SOURCE[0]}")/../tests/fuzz/corpus/$(basename "$program" _fuzzer)

folders=("$program.corpus")
mkdir -p "$program.corpus"
[[ ! -d $seeds ]] || folders+=("$seeds")

exec "$program" -timeout=10 -rss_limit_mb=1024 -artifact_prefix="$program." "${@:2}" "${folders[@]}"
