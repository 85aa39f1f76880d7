# What Upwright has Cargo do with the registries. It starts in the project's root, and moves to a
# folder of its own: the repository's settings could name programs for Cargo to run.
set -euf
manifest=$PWD/Cargo.toml lockfile=$PWD/Cargo.lock store=$CARGO_HOME
export CARGO_HOME=/upwright/cache
cd /upwright/cargo
. ./tokens

# Lines of "NAME VERSION", for the registries' packages.
locked() {
    [ ! -f "$lockfile" ] || awk -F '"' '/^name = / { name = $2 } /^version = / { version = $2 }
        /^source = "(registry|sparse)\+/ { print name, version }' "$lockfile"
}

# Checks get no shared cache, so the checkout takes a copy of what it needs.
download() {
    cargo fetch --manifest-path "$manifest" --locked
    mkdir -p "$store" $CARGO_HOME/registry $CARGO_HOME/git/db
    locked >/tmp/locked
    cd $CARGO_HOME
    find registry -path registry/src -prune -o -type f -print | awk '
        FILENAME == "/tmp/locked" { wanted[tolower($1)]; wanted[$1 "-" $2 ".crate"]; next }
        { name = $0; sub(/.*\//, "", name) }
        name in wanted || !/^registry\/cache\/|\/\.cache\//' /tmp/locked - |
        xargs -r -d '\n' cp -f --parents -t "$store"
    ! grep -qs '^source = "git+' "$lockfile" || cp -Rf --parents git/db "$store"
}

# NAME FROM TO. False where requirements rule it out. Any other failure ends the script.
move() {
    cargo update --manifest-path "$manifest" -p "$1:$2" --precise "$3" 2>/tmp/said && return
    grep -Eq 'failed to select a version|did not match any|no matching package' /tmp/said &&
        return 1
    cat /tmp/said >&2
    exit 1
}

# The part of a version that all compatible ones share.
series='function series(version, parts) {
    split(version, parts, /[-.+]/)
    return parts[1] + 0 ? parts[1] : parts[2] + 0 ? "0." parts[2] : "0.0." parts[3]
}'

# NAME TO: the locked version that stands where TO should, if TO is not there yet.
stand_in() {
    locked | awk -v name="$1" -v to="$2" "$series"'
        $1 == name { count++; last = $2; found += $2 == to; if (series($2) == series(to)) like = $2 }
        END { if (!found) print like != "" ? like : count == 1 ? last : "" }'
}

# Lines of "VERSION PUBLISHED YANKED" from Cargo's copy of the index, lowest first.
releases() {
    find $CARGO_HOME/registry/index -type f -path '*/.cache/*' -iname "$1" -exec cat {} + |
        tr '\0' '\n' | awk '
        function field(key, text) {
            if (!match($0, "\"" key "\": *\"[^\"]*\"")) return "0"
            split(substr($0, RSTART, RLENGTH), text, "\"")
            return text[4]
        }
        /^\{/ { print field("vers"), field("pubtime"), /"yanked": *true/ }' | sort -V
}

# NAME VERSION: nothing if it is old enough, or else the nearest that is, or else "none".
cooled() {
    releases "$1" | awk -v version="$2" -v before="$before" "$series"'
        $1 == version { if ($2 > before) print best != "" ? best : "none"; exit }
        $2 <= before && !$3 && $1 !~ /^[0-9.]+-/ && series($1) == series(version) { best = $1 }'
}

# Cargo has no age limit, so each young package that it added is moved back. One that moves may
# set another free.
cool() {
    progress=1
    while [ -n "$progress" ]; do
        progress='' young=''
        for package in $(locked | grep -vxFf /tmp/settled | tr ' ' @); do
            name=${package%@*} version=${package#*@}
            older=$(cooled "$name" "$version")
            if [ -z "$older" ]; then
                echo "$name $version" >>/tmp/settled
            elif [ "$older" != none ] && move "$name" "$version" "$older"; then
                progress=1
            else
                young="$young $name $version"
            fi
        done
    done
    [ -z "$young" ] || { echo "error: only versions that are too young fit:$young" >&2 && exit 1; }
}

# BEFORE [NAME FROM TO]...: a requirement alone would take the newest version in it.
resolve() {
    before=$1
    shift
    locked >/tmp/settled
    line_end=$(head -n 1 "$lockfile" 2>/dev/null | tr -cd '\r')
    printf '%s %s %s\n' "$@" | grep '[^ ]' >/tmp/targets || true
    while read -r name from to; do
        echo "$name $to" >>/tmp/settled
        move "$name" "$from" "$to" || true
    done </tmp/targets
    cargo update --manifest-path "$manifest" --workspace
    # Of two crates that pin each other, only one can go first.
    cat /tmp/targets /tmp/targets | while read -r name from to; do
        from=$(stand_in "$name" "$to")
        [ -z "$from" ] || move "$name" "$from" "$to" || true
    done
    [ -z "$before" ] || cool
    [ -z "$line_end" ] || sed -i 's/\r*$/\r/' "$lockfile"
}
