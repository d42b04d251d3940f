#!/bin/sh
# Builds rocky and rocky-lsp into bin/, then runs the example on embedded DuckDB.
set -eu
cd "$(dirname "$0")/.."

echo "Building bin/rocky and bin/rocky-lsp; the first build takes a few minutes." >&2
go build -o bin/ ./cmd/...

cd examples/ferries
for step in "seed --script" "compile" "run" "history"; do
	printf '\n$ rocky %s\n' "$step"
	# shellcheck disable=SC2086 # a step is several words
	../../bin/rocky --output table $step
done
