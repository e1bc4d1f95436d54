#!/bin/sh
# Fuzzes each parser in turn, and stops at the first crash or hang. `make fuzz` installs cargo-fuzz and runs this.
# The input that caused it is kept in tests/fuzz/artifacts.
set -eu
cd "$(dirname "$0")/../.."

seconds=${FUZZ_SECONDS:-300}
targets=${FUZZ_TARGETS:-json shell regex patch}

# `cargo install --git` refuses a repository with two manifests that have programs, so this one is kept by another name.
cp tests/fuzz/manifest.toml tests/fuzz/Cargo.toml
# The parsers are fuzzed with the versions of the libraries that hookrun ships with.
cp Cargo.lock tests/fuzz/Cargo.lock

for target in $targets; do
  corpus=target/fuzz/corpus/$target
  mkdir -p "$corpus"
  # The parsers have no unsafe code, and without a sanitizer the stable compiler is enough.
  cargo fuzz run --fuzz-dir tests/fuzz --target-dir target/fuzz --sanitizer none --dev \
    "$target" "$corpus" "tests/fuzz/seeds/$target" \
    -- -max_total_time="$seconds" -timeout=10 -print_final_stats=1
done
