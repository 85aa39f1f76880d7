#!/bin/sh
# Lists what each project resolves to. The arguments are Gradle's, such as --update-locks.
set -e
rm -f "$UPWRIGHT_JVM_LIST"
: >/tmp/listed
find . \( -name '*gradle.lockfile' -o -name verification-metadata.xml \) \
    -exec grep -lZ "$(printf '\r')" {} + >/tmp/with-crlf || true
gradle --quiet -Dupwright.list=/tmp/listed "$@" upwrightList
xargs -0 -r sed -i 's/\r*$/\r/' </tmp/with-crlf
sort -u /tmp/listed >"$UPWRIGHT_JVM_LIST"
