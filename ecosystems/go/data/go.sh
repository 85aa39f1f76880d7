#!/bin/sh
# Stands in for `go` during a check, to learn each test's result and which modules were used.
. /upwright/helpers/tracer.sh

if [ "$1" = -C ]; then
    cd "$2" && shift 2 || exit
fi
verb=$1
case $verb in
    build | vet | test) shift ;;
    *) exec go "$@" ;;
esac

# A word is a package only where it cannot be a flag's value.
packages='' tags='' wants_json='' opaque='' previous=''
for word; do
    case $previous in
        -tags | --tags) tags=$word ;;
        -*=* | -[avx] | -race | -trimpath | -cover | -short | -failfast | -json | '' | [!-]*)
            case $word in
                -args) break ;;
                -tags=* | --tags=*) tags=${word#*=} ;;
                -json | --json) wants_json=1 ;;
                -n | -C* | -modfile* | -overlay*) opaque=1 ;;
                -*) ;;
                *) packages="$packages $word" ;;
            esac
            ;;
        *) word='' ;;
    esac
    previous=$word
done

# Writes down the modules behind some packages, and the repository's files among them.
# $1 is what the modules are to count as.
list() {
    how=$1
    shift
    go list -deps -tags="$tags" -f "{{with .Module}}{{with or .Replace .}}$how {{.Path}}@{{.Version}}
{{end}}{{if .Main}}{{range $.GoFiles}}compiled {{$.Dir}}/{{.}}
{{end}}{{end}}{{end}}" "$@" 2>/dev/null | sort -u >"$report.$how.uses"
}

set -f
if [ "$verb" != test ]; then
    go "$verb" "$@" || exit
    [ "$verb" = build ] || packages="-test $packages"
    [ -n "$opaque" ] || list read $packages
    exit 0
fi

{
    go test -json -count=1 "$@"
    echo $? >"/tmp/upwright/$$.exit"
} | tee "$report.tests" | if [ -n "$wants_json" ]; then
    cat
else
    sed -E '/^\{/ { s/.*"Output":"(([^"\\]|\\.)*)".*/\1/; t text; d; :text
        s/\\n$//; s/\\n/\n/g; s/\\t/\t/g; s/\\u003c/</g; s/\\u003e/>/g; s/\\u0026/\&/g
        s/\\(["\\])/\1/g; }'
fi
status=$(cat "/tmp/upwright/$$.exit")
tested=$(sed -nE 's/^\{[^{]*"Action":"pass","Package":"([^"]+)","Test":.*/\1/p' "$report.tests" | sort -u)
[ -z "$tested" ] || [ -n "$opaque" ] || list loaded -test $tested
[ "$status" != 0 ] || trace go test -count=1 -vet=off "$@"
exit "$status"
