#!/bin/sh
# Install a wheel, or the requirement in $1, into a clean environment and use it as a new user does.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
if [ $# -eq 0 ]; then
    "$checkout/.venv/bin/python" -m build --outdir dist "$checkout" > build.log
    set -- dist/*.whl
fi
"$checkout/.venv/bin/python" -m venv env
PATH="$work/env/bin:$PATH"
pip install --quiet --no-compile "$(grep '^torch==' "$checkout/requirements.txt")" "$1"

awk '/^```python/ { on = 1; next } /^```/ && on { exit } on' "$checkout/README.md" > example.py
sed -n 's/^# //p' example.py > expected.txt
python example.py | diff expected.txt -
python - "$checkout/spacy_rnng/analysis/display/explorer/static" <<'END'
import pathlib, sys, threading, urllib.request
from spacy_rnng.analysis.display.explorer import models, server

serving = server.make_server(models.Models(), "127.0.0.1", 0)
threading.Thread(target=serving.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{serving.server_port}/"
for file in pathlib.Path(sys.argv[1]).iterdir():
    assert urllib.request.urlopen(url + file.name).read() == file.read_bytes()
assert b"<svg" in urllib.request.urlopen(url + "api/tree", b"text=Birds+sing.").read()
END

spacy rnng new-project project
cd project
spacy project run train . --vars.overrides "schedule.discriminative.epochs=1 schedule.generative.epochs=1"
test -s training/sample/pipeline/rnng_parser/model
