#!/bin/sh
folder=$(dirname "$0")
echo "$*" >> "$folder/runs"
exec "$folder/rasm" "$@"
