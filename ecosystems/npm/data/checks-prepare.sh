# Sourced before a check, with the helpers' folder as $helpers and the reports' as $reports.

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

# `bun test` is no Node.js process. It writes its report only once it has run every test.
if bun=$(command -v bun) && [ -n "$real" ]; then
    cat >"$UPWRIGHT_SHIM/bun" <<SHIM
#!/bin/sh
[ "\$1" = test ] && [ -z "\$UPWRIGHT_RUNNER" ] || exec "$bun" "\$@"
shift
: >$reports/bun-\$\$.xml
UPWRIGHT_RUNNER=bun exec "$bun" test --preload $helpers/reach-bun.cjs \\
    --reporter=junit --reporter-outfile=$reports/bun-\$\$.xml "\$@"
SHIM
    chmod +x "$UPWRIGHT_SHIM/bun"
fi
