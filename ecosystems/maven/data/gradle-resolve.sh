#!/bin/sh
# Lists what each project resolves to. The arguments are Gradle's, such as --update-locks.
set -e
rm -f "$UPWRIGHT_JVM_LIST"
: >/tmp/listed
gradle --quiet -Dupwright.list=/tmp/listed "$@" upwrightList
sort -u /tmp/listed >"$UPWRIGHT_JVM_LIST"
