"""Which line breaks end a sentence: the rule `line_breaks = "auto"`.

A line's marker decides where there is one. Otherwise a sentence runs on if an editor or a PDF
seems to have wrapped it, or if its words show that it is unfinished. Each decision looks at a few
lines around the break, so one text may hold prose, lists and chat, and the time is linear.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from ..languages import Conventions
from .lines import Line

#: So many lines on each side of a break are compared.
_WINDOW = 4
#: A wrapped line and the next word fill this share of the widest line. Proportional type varies.
_FULL = 0.8
#: Text is wrapped at a width within these bounds.
_NARROWEST, _WIDEST = 20, 135
#: From this width on, full lines are a sign of wrapping even where nothing else shows it.
_USUAL_WIDTH = 58
#: A sentence in short, uneven lines, as in verse or subtitles, ends within so many more.
_RAGGED_LINES = 3
#: A greeting or a farewell has at most so many words before its comma.
_GREETING_WORDS = 4
_MONTH_AND_YEAR = re.compile(r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*[.,]* \d{4}")
_NUMERALS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", ""]


class Block:
    """The lines between two blank ones."""

    def __init__(self, lines: list[Line], language: Conventions) -> None:
        self.lines, self.language = lines, language

    def drop_false_markers(self) -> None:
        """Unmark what may be a sentence's words: `rose to\\n12. Then`, `A. Lincoln`, `3. Mai`."""
        labels = {label for line in self.lines for label in line.labels}
        bullets = [line.bullet for line in self.lines]
        for number, line in enumerate(self.lines):
            if line.is_heading or line.is_rule or line.has_stamp or not line.has_marker:
                continue
            label = line.labels[0] if line.labels else ""
            if label and labels & set(neighbours_of(label)):
                continue
            near = bullets[max(number - _WINDOW, 0) : number + _WINDOW + 1]
            if line.bullet and near.count(line.bullet) > 1:
                continue
            is_ordinal = self.language.has_ordinals or _MONTH_AND_YEAR.match(line.content)
            is_word = label.isupper() or (label.isdecimal() and is_ordinal)
            if (is_word and not line.bullet and f"{label}." in line.text[: line.marker_end]) or (
                number and self._awaits_more(number - 1)
            ):
                line.drop_marker()

    def ending_lines(self) -> Iterator[int]:
        """Yield the number of each line but the last with which a sentence ends."""
        began_with = ""  # The first letter of the sentence that is open.
        for number, line in enumerate(self.lines[:-1]):
            rest = line.after_last_stop
            starts_here = not began_with or rest is not None
            if starts_here:
                began_with = next(filter(str.isalnum, rest or line.content), "")
            if self._is_set_apart(number) or not self._runs_on(number, began_with, starts_here):
                began_with = ""
                yield number
            elif line.is_closed:
                began_with = ""

    def _is_set_apart(self, number: int) -> bool:
        """Whether the form of the line or of the next one shows that they are two things."""
        line, after = self.lines[number : number + 2]
        return bool(
            after.has_marker
            or after.cell_edges
            or line.is_heading
            or line.is_rule
            or line.cell_edges
            or line.quote_depth != after.quote_depth
            or (line.is_like_a_row and after.is_like_a_row)
            or (after.has_speaker and sum(other.has_speaker for other in self._near(number)) > 1)
        )

    def _runs_on(self, number: int, began_with: str, starts_here: bool) -> bool:
        """Whether the break is no reason to end a sentence. Punctuation may still end one."""
        line, after = self.lines[number : number + 2]
        if not line.content or not after.content:
            return True
        words, is_lower = line.content.split(), after.first_letter.islower()
        is_wrapped = self._is_wrapped(number, may_be_chat=began_with.islower())
        if line.is_closed:
            is_title = words[-1].lower().rstrip(".") in (*self.language.prefixes, "dr")
            is_quotation = not line.content.endswith(tuple(".!?…"))
            return is_wrapped or is_title or (is_quotation and is_lower)
        if words[-1] in self.language.dangling or line.content.endswith(("-", "\xad", "(")):
            return True
        if line.content.endswith(":"):
            return is_lower and is_wrapped
        opens = after.content.split()[0].strip("\"'“‘*_,") in self.language.openers - {"I"}
        if is_wrapped:
            return not opens or words[-1].capitalize() in self.language.openers or "," in words[-1]
        if line.content.endswith((",", ";", "，", "、")):
            is_greeting = starts_here and len(words) <= _GREETING_WORDS and not is_lower
            return not is_greeting and self._is_finished_within(number, 2 * _WINDOW)
        if item := self._item_of(number):
            return is_lower and after.indent > item.indent
        is_unfinished = is_lower or (
            not opens and words[-1].islower() and words[-1].capitalize() in self.language.openers
        )
        is_prose = is_unfinished and not began_with.islower()
        return is_prose and self._is_finished_within(number, _RAGGED_LINES)

    def _awaits_more(self, number: int) -> bool:
        """Whether the line stops in the middle of a sentence, whatever comes next."""
        line = self.lines[number]
        if line.is_closed or line.is_heading or not line.content or line.content.endswith(":"):
            return False
        last = line.content.split()[-1]
        is_small_word = last.islower() and last.capitalize() in self.language.openers
        return is_small_word or (not line.has_marker and self._is_wrapped(number))

    def _is_wrapped(self, number: int, may_be_chat: bool = False) -> bool:
        """Whether the line is full, and stands among others that a program has wrapped.

        may_be_chat: ask for more, since a few short messages can be of one length by chance.
        """
        near = self._near(number)
        width = max((line.width for line in near if " " in line.content), default=0)
        width = max(width, self.lines[number].width)
        is_full = _is_full(self.lines[number], self.lines[number + 1], width)
        if not is_full or not _NARROWEST <= width <= _WIDEST:
            return False
        pairs = [
            (line, after)
            for line, after in pairwise(near)
            if not (line.is_closed or line.is_heading or after.has_marker)
        ]
        going_on = [pair for pair in pairs if not pair[1].first_letter.isupper()]
        full = sum(_is_full(line, after, width) for line, after in going_on)
        if going_on and 2 * full <= len(going_on):
            return False
        if may_be_chat and (full < len(going_on) - 1 or (width < _USUAL_WIDTH and full < _WINDOW)):
            return False
        is_finished = self.lines[number].is_closed or self._is_finished_within(number, 3 * _WINDOW)
        if full:
            return is_finished or width >= _USUAL_WIDTH
        # Every line starts with a capital. So do names, but so do headlines and items.
        return is_finished and width >= _USUAL_WIDTH and bool(pairs) and self._is_plain(number)

    def _is_plain(self, number: int) -> bool:
        """Whether most of the line's words are in lower case, unlike those of a title."""
        words = self.lines[number].content.split()
        return 2 * sum(word.islower() for word in words) > len(words)

    def _is_finished_within(self, number: int, count: int) -> bool:
        """Whether one of so many next lines has terminal punctuation, before any new item."""
        for line in self.lines[number + 1 : number + 1 + count]:
            # The very next line's marker may be a dash that wrapping put there.
            if line.has_marker and line is not self.lines[number + 1]:
                return False
            if line.after_last_stop is not None:
                return True
        return False

    def _item_of(self, number: int) -> Line | None:
        """Return the line with the marker, if this is that line or hangs under it."""
        for line in reversed(self.lines[max(number - _WINDOW, 0) : number + 1]):
            if line.has_marker:
                is_under = line is self.lines[number] or line.indent < self.lines[number].indent
                return line if is_under and not line.is_heading else None
        return None

    def _near(self, number: int) -> list[Line]:
        return self.lines[max(number - _WINDOW, 0) : number + _WINDOW + 2]


def _is_full(line: Line, after: Line, width: int) -> bool:
    """Whether the next line's first word would hardly have fitted."""
    first_word = after.text[after.indent :].partition(" ")[0]
    return line.width + 1 + min(len(first_word), width // 3) >= _FULL * width


def neighbours_of(label: str) -> tuple[str, str]:
    """Return the labels before and after this one in a list: `b` gives `a` and `c`."""
    if label.isdecimal():
        return str(int(label) - 1), str(int(label) + 1)
    numerals = _NUMERALS if label.islower() else [numeral.upper() for numeral in _NUMERALS]
    if label in numerals[1:-1]:
        return numerals[numerals.index(label) - 1], numerals[numerals.index(label) + 1]
    return label[:-1] + chr(ord(label[-1]) - 1), label[:-1] + chr(ord(label[-1]) + 1)
