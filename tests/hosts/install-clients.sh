#!/bin/sh
# install-clients.sh FOLDER: installs the real clients for check.py, at the versions that docs/agents.md names.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)

# Qwen Code and pi need a later Node than Debian has.
if [ ! -x "$folder/node/bin/node" ]; then
    micromamba create --yes --quiet --prefix "$folder/node" --channel conda-forge nodejs=22
fi

PATH=$folder/node/bin:$PATH npm install --silent --no-audit --no-fund --prefix "$folder" \
    @anthropic-ai/claude-code@2.1.358 \
    @openai/codex@0.177.3 \
    @google/gemini-cli@0.72.0 \
    @github/copilot@1.0.102 \
    opencode-ai@1.19.5 \
    @earendil-works/pi-coding-agent@1.10.0 \
    @qwen-code/qwen-code@0.24.4
