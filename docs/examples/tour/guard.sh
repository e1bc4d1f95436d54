#!/bin/sh
if grep -q infra/; then
    echo "infra/ is managed by terraform" >&2
    exit 2
fi
