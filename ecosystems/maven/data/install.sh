#!/bin/sh
# Fills the store for the offline checks. Plugins fetch their compilers, processors and test
# providers only as they run, so this rehearses the build, without its tests, in a copy that is then
# lost. Only a failure to fetch fails the install: any other is for the checks to report.
mkdir -p /tmp/rehearsal /tmp/idle/bin "$UPWRIGHT_JVM_STORE" || exit
tar -C /repo --exclude=".${UPWRIGHT_JVM_STORE#/repo}" --exclude="$UPWRIGHT_JVM_LIST" -cf - . |
    tar -C /tmp/rehearsal -xf - || exit
cd "/tmp/rehearsal${PWD#/repo}" || exit

# A failed build exits with 1, and anything above means that the JVM died.
rehearse() {
    "$@" >>/tmp/log 2>&1 || [ $? = 1 ] || { cat /tmp/log && exit 1; }
}

case $1 in
maven)
    # Surefire fetches its provider before it starts a JVM, so it gets one that ends at once.
    ln -s /bin/true /tmp/idle/bin/java
    rehearse mvn --no-transfer-progress --fail-never -Djvm=/tmp/idle/bin/java test
    # That ends a module's build, so a plugin that follows Surefire needs a run of its own.
    if grep -rqs --include=pom.xml '<phase>test</phase>' .; then
        rehearse mvn --no-transfer-progress --fail-never -DskipTests test
    fi
    lacking='Could not transfer|Non-resolvable|The build could not read|Plugin .* could not be resolved'
    # A module that did not compile is missing for the next one.
    grep -Eq 'Compilation failure|COMPILATION ERROR' /tmp/log ||
        lacking="$lacking|Could not (resolve|collect) dependencies|Could not find artifact"
    lacking="^\[(ERROR|FATAL)\].*($lacking)"
    ;;
gradle)
    rehearse gradle -Dupwright.rehearsal=true --continue "$2"
    lacking='Could not (resolve|download|GET|HEAD) |Plugin \[.* was not found|A problem occurred (evaluating|configuring)'
    ;;
esac
if grep -Eq "$lacking" /tmp/log; then
    cat /tmp/log
    exit 1
fi
