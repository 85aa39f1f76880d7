# What Upwright has the go command do with the proxies. None of it runs a module's code.
# $packages holds the patterns for the project's own packages.
set -euf
shared=/upwright/cache
[ ! -s /upwright/go/auth ] || export GOAUTH='netrc;cat /upwright/go/auth'

vendor() {
    [ -f vendor/modules.txt ] || return 0
    if [ "$GOWORK" = off ]; then go mod vendor; else go work vendor; fi
}

# Compiling the standard library takes longer than most test suites. It is done once, from a
# package of our own, and each checkout gets a copy.
precompile() (
    cache=$shared/build-$(go env GOVERSION | tr -c '[:alnum:].\n' -)
    mkdir -p /tmp/std "$cache" "$GOCACHE"
    {
        echo 'package std'
        go list -e -deps -test -f '{{if .Standard}}import _ "{{.ImportPath}}"{{end}}' $packages |
            grep -Ev '(internal|vendor)[/"]|\[' | sort -u
    } >/tmp/std/std_test.go
    cd /tmp/std
    grep -q import std_test.go || exit 0
    done=$cache/$(sha256sum <std_test.go | cut -c -32)
    if [ ! -f "$done" ]; then
        echo 'module upwright.example/std' >go.mod
        GOWORK=off GOCACHE=$cache sh -c 'go vet . && go test .' && touch "$done"
    fi
    cp -Rn "$cache/." "$GOCACHE"
)

# Vendoring anew shows up a folder that is not what go.mod says.
download() {
    export GOPROXY="file://$shared/modules/cache/download,$GOPROXY"
    if [ -f vendor/modules.txt ]; then vendor; else go mod download; fi
    precompile >/dev/null 2>&1 || true
}

start_resolving() {
    export GOMODCACHE=$shared/modules GOCACHE=/tmp/cache
    for file; do
        [ ! -f "$file" ] || install -D "$file" "/tmp/given/$file"
    done
}

# Whether `go mod tidy` had nothing to do before the moves, each of which is PATH@FROM@TO.
was_tidy() {
    cp go.mod /tmp/old.mod && go mod edit -fmt /tmp/old.mod || return
    cat go.sum >/tmp/old.sum 2>/dev/null
    for move; do
        case $move in *@@*) ;; *) go mod edit -require="${move%@*}" /tmp/old.mod || return ;; esac
    done
    cp /tmp/old.mod /tmp/was.mod
    GOWORK=off go mod tidy -modfile=/tmp/old.mod 2>/dev/null && cmp -s /tmp/old.mod /tmp/was.mod
}

# FOLDER MOVE...: tidying a module that was untidy would move what has no part in the upgrade.
# A move to another path is OLD=NEW@@TO. Go then has to see the imports as they will be, so the sed
# program $swaps edits this copy of the code, which is thrown away.
upgrade() (
    cd "$1"
    shift
    wanted=''
    untidy='list -mod=mod -e -deps -test ./...'
    if was_tidy "$@"; then finish='mod tidy'; else finish=$untidy; fi
    for move; do
        case $move in *=*) go mod edit -droprequire="${move%%=*}" ;; esac
        move=${move#*=}
        wanted="$wanted ${move%%@*}@${move##*@}"
    done
    if [ -n "$swaps" ]; then
        find . -name vendor -prune -o -type f -name '*.go' -exec sed -Ei "$swaps" {} +
        # A package that the target lacks is for the build to report.
        [ "$finish" != 'mod tidy' ] || finish='mod tidy -e'
    fi
    pinned=$(grep -c '^toolchain ' go.mod || true)
    # Code that imports a package which has moved cannot be tidied until it is edited.
    if ! GOWORK=off sh -c "${wanted:+go get $wanted &&} { go $finish || go $untidy; } >/dev/null"; then
        # A member may need others that only its workspace can supply.
        [ "$GOWORK" != off ] || exit 1
        for module in $wanted; do go mod edit -require="$module"; done
    fi
    [ "$pinned" != 0 ] || ! grep -q '^toolchain ' go.mod || go mod edit -toolchain=none
)

finish_upgrade() {
    if [ "$GOWORK" != off ]; then
        go list -m >/dev/null 2>&1 || go work use # a member's `go` line has risen
        grep -q '^toolchain ' /tmp/given/go.work || ! grep -q '^toolchain ' go.work ||
            go work edit -toolchain=none
        go mod download
    fi
    vendor
}

# Below `go 1.17`, go.mod does not name every module that the build takes a package from.
list_modules() {
    go list -deps -test -f '{{with .Module}}{{if and .Version (not .Main)}}require {{.Path}} {{.Version}} // indirect{{end}}{{end}}' \
        $packages >/tmp/modules
    sort -u /tmp/modules >"$1"
}

# The go command writes its own layout and line endings.
restyle() {
    for file; do
        given=/tmp/given/$file
        if [ ! -f "$given" ]; then
            continue
        elif [ "${file##*/}" = go.mod ] && go mod edit -print "$given" | cmp -s - "$file"; then
            cat "$given" >"$file"
        elif head -n 1 "$given" | grep -q "$(printf '\r')"; then
            sed -i 's/\r*$/\r/' "$file"
        fi
    done
}
