#!/bin/sh
# Stands in for `cargo` during a check, to learn each test's result and which crates were used.
. /upwright/helpers/tracer.sh

export RUSTC_WRAPPER=/tmp/upwright/rustc-wrapper UPWRIGHT_USES=$CARGO_HOME/uses
[ -x $RUSTC_WRAPPER ] || install $helpers/rustc-wrapper $RUSTC_WRAPPER
mkdir -p "$CARGO_HOME"

# An earlier check may have compiled what this one only links.
finish() {
    cp "$UPWRIGHT_USES" "$report.uses" 2>/dev/null
    exit "$1"
}

case " $* " in
    *" --message-format"* | *" --no-run "* | *" --list "*) false ;;
    " test "* | " t "*) ;;
    *) false ;;
esac || {
    cargo "$@"
    finish $?
}

# Quiet, the harness prints a dot in place of each name.
shift
for word; do
    shift
    case $word in -q | --quiet | --no-fail-fast) ;; *) set -- "$@" "$word" ;; esac
done
{
    cargo test --no-fail-fast "$@" 2>&1
    echo $? >"/tmp/upwright/$$.exit"
} | tee "/tmp/upwright/$$.log"
sed 's/\x1b[[(][0-9;]*[A-Za-z]//g' "/tmp/upwright/$$.log" >"$report.tests"
status=$(cat "/tmp/upwright/$$.exit")
[ "$status" != 0 ] || trace env UPWRIGHT_MARKED=1 cargo test "$@"
finish "$status"
