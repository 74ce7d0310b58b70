"""A place in a pattern's text, and errors that point at it."""

from __future__ import annotations

import re

from ....errors import InputError

# As in tgrep, `#` starts a comment. But `#1%name` is a variable.
_SPACE = re.compile(r"(?:\s|#(?!\d+%).*)*")
_SHOWN = 60


class Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.place = text, 0

    def skip_space(self) -> int:
        found = _SPACE.match(self.text, self.place)
        self.place = found.end() if found else self.place
        return self.place

    def sees(self, expression: str, *, adjacent: bool = False) -> re.Match[str] | None:
        """What comes next, after any whitespace unless `adjacent`."""
        space = None if adjacent else _SPACE.match(self.text, self.place)
        return re.compile(expression).match(self.text, space.end() if space else self.place)

    def take(self, expression: str, *, adjacent: bool = False) -> re.Match[str] | None:
        if found := self.sees(expression, adjacent=adjacent):
            self.place = found.end()
        return found

    def expect(self, expression: str, what: str) -> re.Match[str]:
        if found := self.take(expression):
            return found
        raise self.error(f"expected {what}")

    def error(self, cause: str, place: int | None = None) -> InputError:
        place = self.skip_space() if place is None else place
        start = max(0, place - _SHOWN)
        line = re.sub(r"\s", " ", self.text[start : place + _SHOWN])
        return InputError(
            f"Cannot read the pattern at character {place + 1}: {cause}.\n"
            f"    {line}\n    {' ' * (place - start)}^"
        )
