#!/bin/sh
# Runs rustc for Cargo. Only Ludic's own crates get libFuzzer's counters, so that its time is not spent on Cranelift.
case "$CARGO_PKG_NAME $CARGO_CRATE_NAME" in
  *build_script*) ;;
  ludic*) exec "$@" --cfg fuzzing -Copt-level=1 -Cdebug-assertions -Coverflow-checks -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=3 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares ;;
esac
exec "$@"
