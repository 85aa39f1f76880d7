# Sourced before a check, with the helpers' folder as $helpers. It puts a `node` that preloads the
# hook first on PATH. Setting NODE_OPTIONS here would not do: many scripts overwrite it.
if real=$(command -v node); then
    UPWRIGHT_SHIM=$(mktemp -d)
    cat >"$UPWRIGHT_SHIM/node" <<SHIM
#!/bin/sh
case \$NODE_OPTIONS in
*checks-hook.cjs*) ;;
*) export NODE_OPTIONS="--require $helpers/checks-hook.cjs\${NODE_OPTIONS:+ \$NODE_OPTIONS}" ;;
esac
exec "$real" "\$@"
SHIM
    chmod +x "$UPWRIGHT_SHIM/node"
    export UPWRIGHT_SHIM PATH="$UPWRIGHT_SHIM:$PATH"
fi
