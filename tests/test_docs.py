"""The manual's examples print what their comments say."""

import re

import pytest
import tiny


@pytest.mark.parametrize("page", ["README.md", "docs/phrases.md", "docs/alternatives.md"])
def test_the_examples_print_their_comments(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", (tiny.ROOT / page).read_text("utf-8"), re.S))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.M)
