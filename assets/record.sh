#!/usr/bin/env bash
# Records assets/demo.gif from the real program. It needs vhs.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go build -o "$scratch/reentry" .
PATH=$scratch:$PATH REENTRY_HOME=$scratch/home vhs assets/demo.tape
