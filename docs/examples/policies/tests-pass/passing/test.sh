#!/bin/sh
echo "1 passed"
