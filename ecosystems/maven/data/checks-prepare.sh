# Sourced before each check.
reports=/upwright/reports
# Licence and format checks would object to a file that the repository does not have.
find /repo -name .git -prune -o -name "$UPWRIGHT_JVM_LIST" -exec rm -f {} +

# Both sides get the variable, since a JVM says that it has it.
JAVA_TOOL_OPTIONS=-XX:+IgnoreUnrecognizedVMOptions
if [ -f /upwright/helpers/packages ]; then
    JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Xlog:class+load,class+init:file=$reports/classes-%p-%t.log:none:filecount=0"
fi
if [ -f /upwright/helpers/probes ]; then
    mkfifo /tmp/tracer-port
    java -XX:TieredStopAtLevel=1 /upwright/helpers/Tracer.java /upwright/helpers/probes $reports/ran \
        >/tmp/tracer-port &
    read -r port </tmp/tracer-port &&
        JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -agentlib:jdwp=transport=dt_socket,address=127.0.0.1:$port"
fi
export JAVA_TOOL_OPTIONS

# A report counts only if this check wrote it: no program can set the time of a file's last change.
: >/tmp/check-started
collect_reports() {
    find /repo \( -name .git -o -name src -o -name '*classes' -o -name resources \) -prune -o \
        -type f -name 'TEST-*.xml' -cnewer /tmp/check-started \
        \( -path '*/surefire-reports/*' -o -path '*/failsafe-reports/*' -o -path '*/test-results/*' \) \
        -exec cp --parents -t $reports {} +
}

# The watched jars that have a class which one that this check compiled refers to.
list_compiled_against() {
    find /repo -name .git -prune -o -name '*.class' -cnewer /tmp/check-started \
        -exec grep -aohE '[a-z][[:alnum:]_$]*(/[[:alnum:]_$]+)+' {} + |
        sort -u | sed 's/$/.class/' >/tmp/referred
    while IFS=: read -r group artifact; do
        find "$maven/$(echo "$group" | tr . /)/$artifact" "$gradle/$group/$artifact" -name '*.jar'
    done </upwright/helpers/packages | while read -r jar; do
        grep -aoE '[a-z][[:alnum:]_$/]*\.class' "$jar" | grep -qxFf /tmp/referred && echo "$jar"
    done
}

collect_reach() (
    [ -f /upwright/helpers/packages ] || exit 0
    export LC_ALL=C
    maven=$UPWRIGHT_JVM_STORE/maven gradle=$UPWRIGHT_JVM_STORE/gradle/caches/modules-2/files-2.1
    list_compiled_against >$reports/compiled-against
    grep -rlF --include='*.pom' '<packaging>pom</packaging>' "$maven" "$gradle" >$reports/poms
    grep -rLaF --include='*.jar' .class "$maven" "$gradle" >$reports/empty-jars
    grep -rlaF --include='*.jar' .class "$maven" "$gradle" >$reports/jars
) 2>/dev/null
trap 'collect_reports; collect_reach' EXIT
