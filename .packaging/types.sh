#!/bin/sh
# types.sh [--check]: writes the clients' types from docs/schemas, or with --check fails if they are stale.
set -eu
tools=${TOOLS:-target/tools}
header="Written by \`make types\` from docs/schemas."

[ -d "$tools/python" ] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet datamodel-code-generator==0.89.0
npm install --silent --ignore-scripts --prefix "$tools/types" json-schema-to-typescript@16.0.0

# The generator's oldest target is Python 3.10. Without the annotation `TypeAlias`, its output runs on 3.9 too.
python3 .packaging/client_schema.py python |
    "$tools/python/bin/datamodel-codegen" --input-file-type jsonschema --output-model-type typing.TypedDict \
        --target-python-version 3.10 --formatters builtin --disable-warnings --custom-file-header "# $header" \
        --use-schema-description --use-field-description --use-single-line-docstring --use-double-quotes |
    sed -e 's/: TypeAlias = / = /' -e 's/ TypeAlias,//' >"$tools/types/schemas.py"
python3 .packaging/client_schema.py typescript |
    "$tools/types/node_modules/.bin/json2ts" --unreachableDefinitions --no-additionalProperties \
        --bannerComment "// $header" >"$tools/types/schemas.d.ts"

for file in .packaging/python/hookrun/schemas.py .packaging/npm/schemas.d.ts; do
    # A generator that failed leaves an empty file, and its pipeline still succeeds.
    test -s "$tools/types/${file##*/}"
    if [ "${1:-}" != --check ]; then
        cp "$tools/types/${file##*/}" "$file"
    elif ! diff -u "$file" "$tools/types/${file##*/}"; then
        echo "$file is stale: run \`make types\`" >&2
        exit 1
    fi
done
