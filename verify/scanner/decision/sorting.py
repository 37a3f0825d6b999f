"""Gives each piece a sort, by where it stands. Where that is unclear, the piece is sealed, which assumes nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from verify.kernel.algebra.context import simplify
from verify.kernel.functions.lowering import lower
from verify.kernel.term.expr import BINDERS, ONE, TWO, ZERO, Expr, Kind, Variable, apply, nodes
from verify.kernel.term.sorts import RANDOM, is_scalar, sort_of
from verify.language.latex_reader.vocabulary import BOLD
from verify.language.names import FUNCTION_LETTERS
from verify.scanner.formula.mending import SEALED
from verify.scanner.pieces import (
    CHANCE,
    HIDDEN,
    SIZE,
    WEIGHT,
    bound_in,
    factors_of,
    is_piece,
    letters_of,
    name_of,
    piece,
    product_of,
    rewritten,
    sealed,
    written,
)

# A name that holds one of these is that of a size, or of a probability.
NONNEGATIVE, UNIT = HIDDEN + "nonnegative", HIDDEN + "unit"
_MARKS = {"norm": NONNEGATIVE, "variance": NONNEGATIVE, "probability": UNIT, "indicator": UNIT}
_LARGE = re.compile(r"(\\(math\w+|boldsymbol|bm|(wide)?hat|(wide)?tilde|bar|overline)\{)*([A-Z]|\\[A-Z]|\\nabla\^)")
_BOLD = (*BOLD, SEALED, r"\nabla^")
_MOST_WORDS = 40
Word = tuple[Expr, tuple[Expr, ...]]


def coarse(term: Expr) -> Expr:
    """With each sum, expectation and norm of unknown terms as one piece."""

    def change(part: Expr) -> Expr | None:
        is_heavy = part.op in (*BINDERS, *_MARKS, "mean", "inner") and bool(part.free)
        return sealed(part, (), _MARKS.get(part.op, "")) if is_heavy else part if is_piece(part) else None

    return rewritten(term, change)


def _operands(term: Expr) -> Iterator[Expr]:
    """The pieces and transposes that it is a polynomial in."""
    if is_piece(term) or term.op == "transpose":
        yield term
    elif term.op in ("add", "sub", "mul", "neg", "div", "pow", "sum", "product", "mean"):
        for part in term.args if term.op in ("add", "sub", "mul") else term.args[:1]:
            yield from _operands(part)


def _is_identity(term: Expr) -> bool:
    return is_piece(term) and bool(re.fullmatch(r"(\\\w+\{)?Id?\}?(_.*)?", name_of(term)))


def _are_alike(first: Expr, second: Expr) -> bool:
    """Whether two subscripts may name one law: they show the same letters, or one is empty."""
    if first.op != "var" or "|" in first.data + second.data:
        return False
    a, b = (
        re.findall(r"\\[A-Za-z]+\b(?!\{)|\b[A-Za-z]\b", each.data.partition(HIDDEN)[0].replace("_", " "))
        for each in (first, second)
    )
    return not (a and b) or (a[0] == b[0] and (a == b or r"\dots" in a + b))


class Sorting:
    """For the terms of one claim, of which the first two are the link's sides. `readings` are the guesses it made."""

    def __init__(self, terms: Sequence[Expr], matrices: Iterable[str], is_equation: bool) -> None:
        self._is_equation = is_equation
        self.readings: dict[str, None] = {}
        self._bound, self._matrices = bound_in(*terms), {*matrices}
        parts = [node for term in terms for node in nodes(term)]
        laws = Counter(node.args[1] for side in terms[:2] for node in nodes(side) if node.op in CHANCE)
        self._law = next((law for law, _ in laws.most_common() if law.op == "var"), None)
        self._alike = {self._law}
        chances = [node for side in terms[:2] for node in nodes(side) if node.op in CHANCE]
        if not any(inner.op in CHANCE for node in chances for inner in nodes(node.args[0])):
            self._alike |= {law for law in laws if self._law is not None and _are_alike(law, self._law)}
        if len(self._alike) > 1:
            self.readings["all its expectations and probabilities are under one law"] = None
        orders = {node.args[1] for side in terms[:2] for node in nodes(side) if node.op == "norm"}
        if len({TWO if order.free else order for order in orders}) > 1:
            self.readings["its norms are of vectors, and not of functions or matrices"] = None
        self._numbers: set[str] = set()
        for node in parts:
            places = node.args[1:] if node.op in ("div", "pow", *BINDERS) else node.args
            if node.op in ("div", "pow", "sqrt", "ln", "log", "factorial", "binomial", *BINDERS):
                self._numbers |= {name_of(each) for part in places for each in _operands(part) if is_piece(each)}
        self._has_matrix = any(node.op == "transpose" and not self._is_row(node) for node in parts)
        self._has_matrix |= any(
            node.op in ("add", "sub")
            and _is_identity(node.args[0])
            and any(map(self._is_large, _operands(node.args[1])))
            for node in parts
        )
        self._vectors = {
            name_of(part)
            for node in parts
            for part in {"norm": node.args[:1], "inner": node.args, "transpose": node.args}.get(node.op, ())
            if is_piece(part)
        }
        self._fixed = {name for node in parts if node.op in BINDERS for end in node.args[1:] for name in end.free}
        for side in terms[:2]:
            self._fixed |= self._outside(side)
        under = "" if self._law is None else self._law.data.partition("|")[0]
        self._fixed = {name for name in self._fixed if name not in letters_of(under)}
        self._is_random = {name for node in parts if node.op in CHANCE for name in node.free} - self._fixed

    def _outside(self, term: Expr) -> set[str]:
        if term.op in CHANCE:
            return set()
        return {name for part in term.args for name in self._outside(part)} | (
            {name_of(term)} if is_piece(term) else set()
        )

    def number(self, term: Expr, inside: bool = False) -> Expr:
        """`inside` an expectation, or in a fact about random variables."""
        op, args = term.op, term.args
        if is_piece(term):
            return self._piece(term, inside, False)
        if op in CHANCE:
            if args[1] not in self._alike:
                return self._sealed(term, inside)
            return apply(op, self.number(args[0], True))
        if op == "norm":
            order = TWO if args[1].op == "var" and args[1].data.startswith(HIDDEN) else args[1]
            if order.free or (vector := self._vector(args[0], inside)) is None:
                return self._sealed(term, inside)
            if order is not args[1]:
                self.readings["the norm is Euclidean"] = None
            for each in filter(is_piece, _operands(args[0])):
                if self._is_large(each) or name_of(each) in FUNCTION_LETTERS:
                    self.readings[f"`{written(each)}` is no matrix or function"] = None
            return apply(op, vector, order)
        if op == "inner":
            first, second = (self._vector(each, inside) for each in args)
            return self._sealed(term, inside) if first is None or second is None else apply(op, first, second)
        if op == "transpose" or (op == "pow" and self._is_matrix(args[0])):
            return self._sealed(term, inside)
        if op == "mul":
            return self._multiplied(term, inside)
        if op == "product" and self._is_equation and self._is_matrix(args[0], True):
            self.readings[f"the factors `{written(args[0])}` commute"] = None
        if op == "exp":
            self._note_commuting(_operands(args[0]))
        return Expr(op, tuple(self.number(each, inside) for each in args), term.data)

    def _sealed(self, term: Expr, inside: bool, is_vector: bool = False) -> Expr:
        whole = sealed(term, self._bound, _MARKS.get(term.op, ""))
        return self._with_sort(whole, whole.args, inside, is_vector)

    def _piece(self, term: Expr, inside: bool, is_vector: bool) -> Expr:
        name = name_of(term)
        if name in self._bound:
            return self._sealed(term, False, True) if is_vector else term
        arguments = tuple(self.number(each, inside) for each in term.args)
        if any(RANDOM in sort_of(each) for each in arguments):
            return self._sealed(term, inside, is_vector)
        is_random = inside and name in self._is_random and WEIGHT not in name
        if inside and not is_random and SIZE not in name:
            self.readings[f"`{written(term)}` is not random"] = None
        return self._with_sort(term, arguments, is_random, is_vector)

    @staticmethod
    def _with_sort(term: Expr, arguments: tuple[Expr, ...], is_random: bool, is_vector: bool) -> Expr:
        words = ["random"] * is_random + ["vector"] * is_vector
        if not (words or arguments):
            return term
        kind: Kind = " ".join(words + ["function"] * bool(arguments))  # type: ignore[assignment]
        return Expr("symbol", arguments, Variable(HIDDEN.join([name_of(term), *words]), kind))

    def _is_matrix(self, term: Expr, is_coefficient: bool = False) -> bool:
        """Any capital may be one where it multiplies a vector."""
        for operand in _operands(term):
            if operand.op == "transpose":
                return True
            name = name_of(operand)
            is_large = name.startswith(SEALED) or (bool(_LARGE.match(name)) and name not in self._numbers)
            if is_large and (is_coefficient or self._has_matrix or name in self._matrices or name.startswith(_BOLD)):
                return True
        return False

    def _is_row(self, term: Expr) -> bool:
        return term.op == "transpose" and not any(map(self._is_large, _operands(term.args[0])))

    @staticmethod
    def _is_large(term: Expr) -> bool:
        return not is_piece(term) or bool(_LARGE.match(name_of(term)))

    def _multiplied(self, term: Expr, inside: bool) -> Expr:
        factors = factors_of(term)
        if (at := next((at for at, each in enumerate(factors) if self._is_row(each)), None)) is not None:
            columns = (end for end in range(at + 1, len(factors)) if self._is_column(factors[end], factors[end + 1 :]))
            if (end := next(columns, None)) is None:
                return self._sealed(term, inside)
            paired = apply("inner", factors[at].args[0], product_of(factors[at + 1 : end + 1]))
            return self.number(product_of([*factors[:at], paired, *factors[end + 1 :]]), inside)
        if any(map(self._is_matrix, factors)):
            return self._expanded(term, inside, None)
        self._note_commuting(factors)
        return apply("mul", *(self.number(each, inside) for each in term.args))

    def _note_commuting(self, terms: Iterable[Expr]) -> None:
        loose = [each for each in dict.fromkeys(terms) if self._is_matrix(each, True)]
        if len(loose) > 1 and self._is_equation:
            self.readings[f"`{written(loose[0])}` and `{written(loose[1])}` commute"] = None

    def _is_column(self, term: Expr, later: list[Expr]) -> bool:
        return bool(term.free) and term.op != "transpose" and not (later and self._is_matrix(term, True))

    def _words(self, term: Expr, is_coefficient: bool) -> list[Word]:
        """A polynomial in matrices, multiplied out: each product of them, in order, with its scalar."""
        op, args = term.op, term.args
        if _is_identity(term):
            self.readings[f"`{written(term)}` is the identity"] = None
            return [(ONE, ())]
        if not self._is_matrix(term, is_coefficient):
            return [(term, ())]
        if op == "pow" and args[1] is TWO:
            op, args = "mul", (args[0], args[0])
        if op not in ("add", "sub", "neg", "mul", "div"):
            return [(ONE, (term,))]
        first, last = self._words(args[0], is_coefficient), self._words(args[-1], is_coefficient)
        if op == "div":
            return [(apply("div", scalar, args[1]), word) for scalar, word in first]
        if op == "mul":
            if len(first) * len(last) > _MOST_WORDS:
                return [(ONE, (term,))]
            return [(product_of((a, b)), u + v) for a, u in first for b, v in last]
        return first * (op != "neg") + [(c if op == "add" else apply("neg", c), word) for c, word in last]

    def _expanded(self, term: Expr, inside: bool, vector: Expr | None) -> Expr:
        terms = []
        for scalar, word in self._words(term, vector is not None):
            joined = product_of(word)
            if vector is not None:
                whole = (
                    self._sealed(product_of((*word, vector)), inside, True) if word else self._vector(vector, inside)
                )
                assert whole is not None
            else:
                whole = self._sealed(joined, inside) if joined.op == "mul" else self.number(joined, inside)
            terms.append(product_of((self.number(scalar, inside), whole)))
        return reduce(lambda a, b: apply("add", a, b), terms)

    def _vector(self, term: Expr, inside: bool) -> Expr | None:
        """None for what may be a matrix."""
        op, args = term.op, term.args
        if term is ZERO:
            return None
        if op in ("add", "sub", "neg", "div", "sum"):
            count = 2 if op in ("add", "sub") else 1
            vectors = [vector for each in args[:count] if (vector := self._vector(each, inside)) is not None]
            rest = (self.number(each, inside) for each in args[count:])
            return Expr(op, (*vectors, *rest), term.data) if len(vectors) == count else None
        if op == "mean" and args[1] in self._alike and (vector := self._vector(args[0], True)) is not None:
            return apply(op, vector)
        if op == "mul":
            factors = factors_of(term)
            if any(map(self._is_row, factors)):
                return self._sealed(term, inside, True)
            known = [at for at, each in enumerate(factors) if any(self._is_vector(one) for one in _operands(each))]
            at = known[-1] if known else max((at for at, each in enumerate(factors) if each.free), default=0)
            if self._vector(factors[at], inside) is None or any(
                self._is_matrix(each, True) for each in factors[at + 1 :]
            ):
                return None
            if known[1:] and not self._is_matrix(factors[known[0]], True):
                return self._sealed(term, inside, True)
            if not known:
                self.readings[f"`{written(factors[at])}` is the vector in `{written(term)}`"] = None
            return self._expanded(product_of(factors[:at] + factors[at + 1 :]), inside, factors[at])
        if self._is_matrix(term) or not term.free:
            return None
        return self._piece(term, inside, True) if is_piece(term) else self._sealed(term, inside, True)

    def _is_vector(self, term: Expr) -> bool:
        return is_piece(term) and name_of(term) in self._vectors

    def mentions_chance(self, term: Expr) -> bool:
        return not self._is_random.isdisjoint(self._outside(term))


def flattened(terms: Sequence[Expr]) -> list[Expr]:
    """A symbol that is never applied to a bound variable gives a name of its own to each of its values."""
    bound, parts = bound_in(*terms), [node for term in terms for node in nodes(term) if node.op == "symbol"]
    running = {node.data.name for node in parts if node.free & bound}
    values: dict[tuple[object, ...], Expr] = {}

    def change(part: Expr) -> Expr | None:
        if part.op != "symbol" or not part.args or part.data.name in running:
            return None
        arguments = (rewritten(each, change) for each in part.args)
        key = (part.data, *(simplify(lower(each)) if is_scalar(each) else each for each in arguments))
        name = f"{written(part)}{HIDDEN}{len(values)}{HIDDEN}{part.data.name.partition(HIDDEN)[2]}"
        return values.setdefault(key, piece(name, (), part.data.kind.removesuffix(" function")))

    return [rewritten(term, change) for term in terms]
