# Sourced before a check, with the helpers' folder as $helpers.

# Tools that look after a project ask git for its origin, and the sandbox's repository is a new one.
if [ -d .git ] && ! grep -qs '^.remote' .git/config && grep -qs '"repository"' package.json; then
    origin=$(node -p 'const { repository: r } = require("./package.json"); r.url || r') &&
        git config remote.origin.url "${origin#git+}"
fi 2>/dev/null

# A `node` that preloads the hook goes first on PATH. Setting NODE_OPTIONS here would not do: many
# scripts overwrite it.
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
