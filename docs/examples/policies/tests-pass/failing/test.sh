#!/bin/sh
echo "1 failed: parses_dates"
exit 1
