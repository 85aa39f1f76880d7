#!/bin/sh
# Fills the store for the offline checks. Plugins fetch their compilers, processors and test
# providers only as they run, so this rehearses the build, without its tests, in a copy that is then
# lost. Only a failure to fetch fails the install: any other is for the checks to report.
mkdir -p /tmp/rehearsal /tmp/idle/bin "$UPWRIGHT_JVM_STORE" || exit
tar -C /repo --exclude=".${UPWRIGHT_JVM_STORE#/repo}" --exclude="$UPWRIGHT_JVM_LIST" -cf - . |
    tar -C /tmp/rehearsal -xf - || exit
cd "/tmp/rehearsal${PWD#/repo}" || exit

case $1 in
maven)
    # Surefire fetches its provider before it starts a JVM, so it gets one that ends at once.
    ln -s /bin/true /tmp/idle/bin/java
    mvn --no-transfer-progress --fail-never -Djvm=/tmp/idle/bin/java test >/tmp/log 2>&1
    lacking='Could not transfer|Non-resolvable|The build could not read|Plugin .* could not be resolved'
    # A module that did not compile is missing for the next one.
    grep -Eq 'Compilation failure|COMPILATION ERROR' /tmp/log ||
        lacking="$lacking|Could not (resolve|collect) dependencies|Could not find artifact"
    lacking="^\[(ERROR|FATAL)\].*($lacking)"
    ended='BUILD (SUCCESS|FAILURE)|^\[ERROR\] Failed to execute goal'
    ;;
gradle)
    gradle -Dupwright.rehearsal=true --continue "$2" >/tmp/log 2>&1
    lacking='Could not (resolve|download|GET|HEAD) |Plugin \[.* was not found|A problem occurred (evaluating|configuring)'
    ended='^BUILD (SUCCESSFUL|FAILED)|^FAILURE: '
    ;;
esac
status=$?
if grep -Eq "$lacking" /tmp/log || { [ $status != 0 ] && ! grep -Eq "$ended" /tmp/log; }; then
    cat /tmp/log
    exit 1
fi
