#!/bin/sh
# install-clients.sh FOLDER: installs the real clients for check.py, at the versions that docs/agents.md names.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
PATH=$folder/node/bin:$PATH

# Kimi Code, Qwen Code and pi need a later Node than Debian has.
if ! "$folder/node/bin/node" --version 2>/dev/null | grep -q '^v24'; then
    micromamba create --yes --quiet --prefix "$folder/node" --channel conda-forge 'nodejs>=24.15,<25'
fi

npm install --silent --no-audit --no-fund --prefix "$folder" \
    @anthropic-ai/claude-code@2.1.358 \
    @openai/codex@0.177.3 \
    @google/gemini-cli@0.72.0 \
    @github/copilot@1.0.102 \
    opencode-ai@1.19.5 \
    @earendil-works/pi-coding-agent@1.10.0 \
    @qwen-code/qwen-code@0.24.4

# Grok Build's own script would install it in the home folder, so these run none, and it is unpacked here.
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" \
    droid@0.215.0 \
    @xai-official/grok@1.0.41 \
    @moonshot-ai/kimi-code@2.11.1
mkdir -p "$folder/unpacked"
node --eval 'process.stdout.write(zlib.brotliDecompressSync(fs.readFileSync(process.argv[1])))' \
    "$folder"/node_modules/@xai-official/grok-*/bin/grok.br >"$folder/unpacked/grok"
chmod +x "$folder/unpacked/grok"

[ -d "$folder/python" ] || python3 -m venv "$folder/python"
"$folder/python/bin/pip" install --quiet 'hermes-agent[mcp]==0.19.0'
