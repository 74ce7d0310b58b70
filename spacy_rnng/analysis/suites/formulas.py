"""SyntaxGym's predictions, such as `[(5;%ambiguous%) - (5;%plain%)] > 0`.

Python's parser reads a formula, but nothing executes it: only the operators below have a meaning.
"""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ...errors import InputError

MAX_LENGTH = 2000

#: A region's number, or `*` for the whole sentence, and a condition.
Region = tuple[str, str]

_REGION = re.compile(r"\(\s*(\d+|\*)\s*;\s*%([^%]+)%\s*\)")
#: SyntaxGym gives & and | one level, so both become links in one chain of Python's `and`.
_SYNTAX = str.maketrans({"[": "(", "]": ")", "&": " and '&' and ", "|": " and '|' and ", "\n": " "})
_LINKS = {"&": all, "|": any}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    ast.LtE: operator.le,
    ast.GtE: operator.ge,
    ast.Eq: partial(math.isclose, rel_tol=1e-5, abs_tol=1e-3),
}
_UNREADABLE = (
    SyntaxError,
    ValueError,
    TypeError,
    KeyError,
    OverflowError,
    RecursionError,
    MemoryError,
)


class Formula:
    """One prediction. Making it raises `InputError` unless the text is a comparison."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"A formula has more than {MAX_LENGTH} characters.")
        self._names: dict[str, Region] = {}
        source = _REGION.sub(self._name, text).translate(_SYNTAX)
        try:
            self._root = ast.parse(
                re.sub(r"(?<![<>=!])=(?!=)", "==", source).strip(), mode="eval"
            ).body
            is_test = isinstance(self._value(self._root, dict.fromkeys(self.regions, 0.0)), bool)
        except _UNREADABLE:
            is_test = False
        if not is_test:
            raise InputError(
                f"Cannot read the formula {text!r}. It must compare regions such as (2;%name%) "
                "and numbers, using only + - * < > = & | and brackets."
            )

    @property
    def regions(self) -> list[Region]:
        """The regions that the formula names."""
        return list(self._names.values())

    def holds(self, values: Mapping[Region, float]) -> bool:
        """Return whether the formula is true, given the value of each of its regions."""
        return self._value(self._root, values)

    def _name(self, match: re.Match[str]) -> str:
        name = f"region_{len(self._names)}"
        self._names[name] = match[1].lstrip("0") or "0", match[2]
        return f" {name} "

    def _value(self, node: ast.expr, values: Mapping[Region, float]) -> Any:
        value = partial(self._value, values=values)
        match node:
            case ast.Name(id=name):
                return values[self._names[name]]
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.UnaryOp(op=sign, operand=operand):
                return _OPERATORS[type(sign)](value(operand))
            case ast.BinOp(left=left, op=sign, right=right):
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.BoolOp(op=ast.And(), values=[first, *others]):
                result = value(first)
                for link, part in zip(others[::2], others[1::2], strict=True):
                    result = _LINKS[ast.literal_eval(link)]([result, value(part)])
                return result
            case ast.Compare(left=left, ops=signs, comparators=others):
                sides = list(map(value, [left, *others]))
                tests = [_OPERATORS[type(sign)] for sign in signs]
                return all(test(a, b) for test, a, b in zip(tests, sides, sides[1:]))
        raise ValueError(node)
