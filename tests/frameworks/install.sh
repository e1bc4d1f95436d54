#!/bin/sh
# install.sh TOOLS: installs the frameworks and the hook packages, beside a copy of the clients, examples and tests.
set -eu
tools=$1

[ -d "$tools/python" ] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet --requirement tests/frameworks/requirements.txt

cp tests/frameworks/package.json "$tools"
npm install --silent --ignore-scripts --prefix "$tools"

# The AI SDK needs Node 22.
if [ -x "$tools/node/bin/node" ]; then
    :
elif node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)'; then
    mkdir -p "$tools/node/bin"
    ln -sf "$(node -p process.execPath)" "$tools/node/bin/node"
else
    micromamba create --yes --quiet --prefix "$(cd "$tools" && pwd)/node" --channel conda-forge nodejs=22
fi

# Node looks for packages above the importing file.
rm -rf "$tools/docs" "$tools/tests" "$tools/.packaging" "$tools/node_modules/hookrun"
tar -cf - .packaging/python docs/examples tests/frameworks tests/hosts/mcp_server.py | tar -xf - -C "$tools"
cp -R .packaging/npm "$tools/node_modules/hookrun"
echo '{ "main": "index.js", "types": "index.d.ts" }' >"$tools/node_modules/hookrun/package.json"
