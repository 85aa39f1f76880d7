# For the scripts that stand in for a language's own command during a check.
helpers=/upwright/helpers
report=/upwright/reports/$$
marks=/tmp/upwright/ran

# What the command starts finds the real one.
PATH=$(printf %s "$PATH" | sed 's|/tmp/upwright/bin:||')

# Replaces each file of the repository that is as in the folder $1 with that in $2.
swap() {
    (cd "$helpers/$1" && find . -type f) | while IFS= read -r file; do
        cmp -s "$helpers/$1/$file" "/repo/$file" && cat "$helpers/$2/$file" >"/repo/$file"
    done
}

# Runs a command that has passed once more, on the marked files. Marks count if it passes again.
trace() {
    [ -s $helpers/marks ] || return 0
    rm -rf $marks && mkdir -p $marks
    swap plain marked
    if "$@" >/dev/null 2>&1 </dev/null; then
        ls $marks | awk 'NF == 1 { ran[$1] } NF == 2 && $1 in ran { print $2 }' - $helpers/marks \
            >"$report.ran"
    else
        echo "upwright: the tests fail on the marked files, so no line counts as run" >&2
    fi
    swap marked plain
}
