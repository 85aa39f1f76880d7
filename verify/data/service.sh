# MARK SECONDS START READY: starts a service, and returns once it is ready. The file MARK stands
# until then, so that a sandbox that is killed meanwhile also tells which service failed it.
mark=$1 seconds=$2
: >"$mark"
log=$(mktemp) answer=$(mktemp)
(sh -c "$3" || echo "it exited with $?" >"$log.failed") </dev/null >"$log" 2>&1 &
if timeout -s KILL "$seconds" sh -c '
    until sh -c "$1" >"$2" 2>&1; do
        [ -e "$3" ] && exit 1
        sleep 0.1
    done' ready "$4" "$answer" "$log.failed" </dev/null; then
    exec rm "$mark"
fi
tail -n 40 "$log"
tail -n 10 "$answer"
cat "$log.failed" 2>/dev/null || echo "it was not ready after $seconds seconds"
exit 1
