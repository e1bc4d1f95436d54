#!/bin/sh
if grep -q 'push --force'; then
    echo "no force pushes" >&2
    exit 2
fi
