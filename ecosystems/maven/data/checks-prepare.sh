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
trap collect_reports EXIT
