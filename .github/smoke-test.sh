#!/usr/bin/env bash
# smoke-test.sh PROGRAM: imports, labels, trains and exports with a built misread, in an empty folder.
# These are the steps that lock, sync and rename files, which each system does in its own way.
set -euxo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
program=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
[ ! -f "$program.exe" ] || program=$program.exe

folder=$(mktemp -d)
trap 'cd "$project" && rm -rf "$folder"' EXIT
cd "$folder"
cp "$project"/data/demo/demo-{train,test}.tsv "$project"/tests/fixtures/tiny.toml .
export MISREAD_CONFIG=config
misread() { "$program" --workspace workspace --annotator smoke "$@"; }

printf 'id,label,text\n1,positive,the café was shut\n2,neutral,it opens at nine\n3,negative,cold tea\n' >more.csv
misread import demo-train.tsv demo-test.tsv more.csv
misread label more 1 negative

misread --json train --name smoke --preset tiny.toml | grep '"corrections":1,'
misread --json eval demo-test --model smoke | grep '"n":240,'

misread export more --format original --output corrected.csv
grep '^1,negative,the café was shut' corrected.csv
misread model export smoke smoke.model
echo "what a lovely day" | misread predict - --model smoke.model | grep '"label":'
