"""The syntax tree that the text parser and the LaTeX parser both make. Its names get their meaning in `elaborate`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, Protocol

from verify.errors import InputError
from verify.kernel.term.sorts import IllSorted

# Beside each form: what its `text` is; what its `parts` are.
Form = Literal[
    "number",  # the digits
    "name",  # the name
    "call",  # a name; its arguments, then any settings
    "operation",  # an operator that a sign or a command fixes; its arguments
    "binder",  # a binder of the kernel, such as sum or maximum; the variable, the body, the limits
    "integer end",  # <, <=, >= or >; the bound. It is the nearest integer that stands so to the bound
    "if",  # ; the value, the value otherwise, the conditions
    "at",  # ; an expression, and settings for its variables
    "between",  # ; an expression, and two settings. It is the value at the second less that at the first
    "setting",  # a name; its value
    "shown",  # the definition whose notation this is; settings for the parameters that it shows
    "read",  # ; what the author's notation stands for, and settings for its arguments
    "log base",  # ; the base of a plain log, and the expression in which it holds
    "after sum",  # the index of an earlier sum with no brackets; a term, which must not depend on it
    "opaque",  # a piece that was not understood
    "group",  # a pair of brackets; the entries
    "relation",  # its symbol; the sides, of which the left may be a relation
    "member",  # its sign; an expression, and a group for its interval
    "connective",  # and, or; the statements
    "for all",  # ; a statement, then the declarations of its variables
    "sort before",  # fixed, named, function, vector, random or linear; what is declared so
    "kind before",  # real, integer, even or odd; what is declared so
    "kind after",
    "run",  # its sign; the first and the last of a run of integers
]


class Place(Protocol):
    def error(self, message: str) -> InputError: ...


@contextmanager
def blamed_on(place: Place) -> Iterator[None]:
    """Gives a place to a fault that is found in an expression, which has none."""
    try:
        yield
    except (InputError, IllSorted) as error:
        raise place.error(error.args[0]) from None


class Node(NamedTuple):
    """A name or a notation from LaTeX has its `latex`, and the names that it `shows`, as `x_i` shows i.

    `refusal` is the parser's message for the case that the names turn out not to fit the node.
    """

    form: Form
    at: Place
    text: str = ""
    parts: tuple[Node, ...] = ()
    latex: str = ""
    shows: frozenset[str] = frozenset()
    refusal: str = ""

    @property
    def name(self) -> str | None:
        return self.text if self.form == "name" else None

    def matches(self, form: Form, *texts: str) -> bool:
        return self.form == form and self.text in texts

    def error(self, message: str) -> InputError:
        return self.at.error(message)


def operation(op: str, at: Place, *arguments: Node) -> Node:
    return Node("operation", at, op, arguments)


def new_name(node: Node) -> str:
    if node.name in (None, "oo"):
        raise node.error("expected the name of a variable")
    return node.text


def links(node: Node) -> tuple[list[Node], list[str]]:
    """The sides and symbols of a chain of relations."""
    sides, symbols = [], []
    while node.form == "relation":
        sides.append(node.parts[1])
        symbols.append(node.text)
        node = node.parts[0]
    return [node, *reversed(sides)], symbols[::-1]


class Source(NamedTuple):
    """A piece of text, and where it starts."""

    text: str
    file: str | None = None
    line: int = 1
    column: int = 1

    def after(self, offset: int, end: int | None = None) -> Source:
        before = self.text[:offset]
        column = offset - before.rfind("\n") if "\n" in before else self.column + offset
        return Source(self.text[offset:end], self.file, self.line + before.count("\n"), column)

    def error(self, message: str, offset: int = 0) -> InputError:
        place = self.after(offset)
        if self.file is None and 0 < len(self.text) <= 200:
            message = f"{message} (in `{' '.join(self.text.split())}`)"
        return InputError(message, self.file, place.line, place.column)
