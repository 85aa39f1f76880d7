#!/bin/sh
# Cargo builds every dependency, used or not. Only the compiler knows which of them a crate names,
# and it tells through a lint.
case " $* " in
    *" --error-format=json "*) ;;
    *) exec "$@" ;;
esac
if [ -n "$UPWRIGHT_MARKED" ]; then
    case " $* " in *" --cap-lints "*) exec "$@" ;; esac
    exec "$@" --cap-lints allow
fi

said=/tmp/upwright/rustc.$$
{
    "$@" --force-warn unused-crate-dependencies 2>&1
    echo $? >"$said.exit"
} | sed -u -e '/"code":"unused_crate_dependencies"/!b' -e "w $said" -e d >&2
read -r status <"$said.exit" || exit 1
[ "$status" = 0 ] || exit "$status"

unused=$(sed 's/^[^`]*`\([^`]*\)`.*/<\1>/' "$said")
package=$CARGO_PKG_NAME@$CARGO_PKG_VERSION
previous='' crate='' suffix='' folder='' is_test='' lines=''
for word; do
    case $previous:$word in
        --crate-name:*) crate=$word ;;
        --out-dir:*) folder=$word ;;
        -C:extra-filename=*) suffix=${word#*=} ;;
        *:--test) is_test=1 ;;
        --extern:*=*)
            name=${word%%=*} hash=${word##*-}
            case $unused in *"<${name#*:}>"*) ;; *) lines="${lines}uses $package ${hash%.*}\n" ;; esac
            ;;
    esac
    previous=$word
done
lines="${lines}is $package ${suffix#-}\n"
[ -z "$CARGO_PRIMARY_PACKAGE" ] || lines="${lines}own $package\n"
printf "$lines" >>"$UPWRIGHT_USES"
# Only a test build checks a file's `#[cfg(test)]` parts as well.
[ -z "$is_test" ] || sed -n "s|^\([^/# ].*\.rs\):\$|compiled $PWD/\1|p" "$folder/$crate$suffix.d" \
    >>"$UPWRIGHT_USES" 2>/dev/null
exit 0
