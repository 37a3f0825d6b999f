"""Ways of looking at a normal form: as a polynomial in one atom, by its exponentials, by its complexity."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import comb, prod
from typing import NamedTuple, TypeVar

from flint import arb, fmpq

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import (
    MAX_EXPANDED_POWER,
    Exponent,
    Form,
    Monomial,
    monomial_expr,
    ordered,
    read,
    scaled,
    times,
    write,
)
from verify.kernel.algebra.signs import EQ, GE, GT, LE, LT, NE, TIMES, Signs, within
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, div, exp, ln, mul, power, sub
from verify.kernel.term.expr import BINDERS, ONE, Expr, nodes, num, var
from verify.search.sampling.samples import samples

Terms = dict[Expr, fmpq]
_Item = TypeVar("_Item")
_Part = TypeVar("_Part")

_COUNTS = [op for op, function in FUNCTIONS.items() if function.integer and function.sizes]
OPAQUE = frozenset((*BINDERS, "He", "erfinv", "erfcinv", "binomial", *_COUNTS))
MAX_EXPANDED_TERMS = 100
_WEIGHTS = {"ln": 10, "atan": 10, "erfc": 16, "exp": 7, "sin": 4, "cos": 4, "var": 0, "add": 5, "mul": 5}


def atoms(form: Form) -> list[Expr]:
    return list(dict.fromkeys(base for monomial in ordered(form) for base, _ in monomial))


@lru_cache(maxsize=1 << 14)
def is_opaque(expr: Expr) -> bool:
    """Whether it holds something that derivatives and enclosures make little of."""
    return expr.op in OPAQUE or any(map(is_opaque, expr.args))


@lru_cache(maxsize=1 << 12)
def expanded_size(expr: Expr) -> int:
    """At most how many terms it has once it is multiplied out."""
    if expr.op in ("add", "mul"):
        return (sum if expr.op == "add" else prod)(map(expanded_size, expr.args))
    if expr.op == "pow" and expr.args[1].op == "num" and 1 <= expr.args[1].data <= MAX_EXPANDED_POWER:
        count = int(expr.args[1].data.floor())
        return comb(expanded_size(expr.args[0]) + count - 1, count)
    return 1


def vast_powers(expr: Expr) -> list[Expr]:
    """The powers of sums that are better not multiplied out."""
    return [node for node in outer_nodes(expr) if node.op == "pow" and expanded_size(node) > MAX_EXPANDED_TERMS]


@lru_cache(maxsize=1 << 14)
def subterms(expr: Expr) -> tuple[Expr, ...]:
    return tuple(nodes(expr))


@lru_cache(maxsize=1 << 14)
def outer_nodes(expr: Expr) -> tuple[Expr, ...]:
    """Subtrees outside binders' bodies and the branches of cases, children first."""
    found: dict[Expr, None] = {}

    def visit(node: Expr) -> None:
        if node not in found:
            for argument in node.args[1:] if node.op in BINDERS else node.args[:2] if node.op == "if" else node.args:
                visit(argument)
            found[node] = None

    visit(expr)
    return tuple(found)


def written_terms(expr: Expr) -> Terms:
    """The expression as a rational combination of its written terms."""
    if expr.op == "num":
        return {ONE: expr.data} if expr.data != 0 else {}
    if expr.op == "mul" and expr.args[0].op == "num":
        return {term: weight * expr.args[0].data for term, weight in written_terms(mul(*expr.args[1:])).items()}
    if expr.op != "add":
        return {expr: fmpq(1)}
    found: Terms = {}
    for part in expr.args:
        for term, weight in written_terms(part).items():
            found[term] = found.get(term, fmpq(0)) + weight
    return {term: weight for term, weight in found.items() if weight != 0}


def normalised(scope: Context, expr: Expr) -> Expr:
    return write(scope.form(expr))


def shown_signs(scope: Context, expr: Expr) -> Signs:
    return normal.sign_by_factors(scope, scope.form(expr))


def factors(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if expr.op == "mul" else (expr,)


def sides(form: Form) -> tuple[Expr, Expr]:
    """(a, b) with form = a - b, by the signs of the coefficients."""
    return write({m: c for m, c in form.items() if c > 0}), write({m: -c for m, c in form.items() if c < 0})


def linked(seeds: Iterable[_Part], items: Sequence[_Item], parts: Callable[[_Item], Iterable[_Part]]) -> list[_Item]:
    """The items that share a part with the seeds, then those that share one with these, and so on."""
    reach, found = set(seeds), list[_Item]()
    while near := [item for item in items if item not in found and not reach.isdisjoint(parts(item))]:
        found += near
        reach.update(*map(parts, near))
    return found


def grouped(form: Form, selects: Callable[[Expr], bool]) -> dict[Monomial, Form]:
    """The form as a sum of monomials in the selected atoms, each with its coefficient."""
    groups: dict[Monomial, Form] = {}
    for monomial in ordered(form):
        key = tuple(factor for factor in monomial if selects(factor[0]))
        groups.setdefault(key, {})[tuple(factor for factor in monomial if factor not in key)] = form[monomial]
    return groups


def by_powers(form: Form, base: Expr) -> dict[Exponent, Form]:
    return {key[0][1] if key else 0: part for key, part in grouped(form, lambda atom: atom is base).items()}


def weight_of(form: Form, base: Expr) -> Expr | None:
    """What multiplies the atom, if the form holds its first power and no other."""
    powers = by_powers(form, base)
    return write(powers[1]) if powers.keys() - {0} == {1} else None


def written_weight(expr: Expr, node: Expr, hole: str) -> Expr | None:
    """What multiplies a subtree, if the expression as written is linear in it. `hole` is a new name."""
    weight = derivative(replaced(expr, node, var(hole)), hole)
    return None if hole in weight.free else weight


class Linear(NamedTuple):
    """slope * base^power + rest, where the base occurs in neither the slope nor the rest."""

    power: Exponent
    slope: Form
    rest: Form

    def root(self, scope: Context) -> Form:
        """The value of base^power at which it vanishes."""
        return quotient(scope, scaled(self.rest, -1), self.slope)


def linear_in(form: Form, base: Expr, any_power: bool = False) -> Linear | None:
    parts = by_powers(form, base) if base.free <= write(form).free else {}
    rest = parts.pop(0, {})
    if len(parts) != 1 or not (any_power or 1 in parts):
        return None
    ((count, slope),) = parts.items()
    return None if any(base in nodes(write(part)) for part in (slope, rest)) else Linear(count, slope, rest)


def as_bound(scope: Context, form: Form, name: str) -> tuple[Linear, Signs] | None:
    """The form as linear in the variable, with the sign of its slope, if that is shown to be strict."""
    line = linear_in(form, var(name))
    return (line, direction) if line and (direction := scope.sign(line.slope)) in (LT, GT) else None


def quotient(scope: Context, top: Form, bottom: Form) -> Form:
    return normal.cancelled(scope, times(top, normal.power(scope, bottom, -1)))


def root_in(scope: Context, form: Form, name: str) -> Expr | None:
    """Where a form that is linear in the variable vanishes."""
    line = linear_in(form, var(name))
    return write(line.root(scope)) if line else None


def likely_signs(scope: Context, expr: Expr) -> Signs:
    """The signs that the context shows or, where it shows no side, those that the samples suggest."""
    known = shown_signs(scope, expr)
    if known in (LT, GT):
        return known
    drawn = samples(scope)
    seen = drawn.signs(expr) & (LT | GT)
    if seen not in (LT, GT):
        return known
    return known & (seen | EQ) if drawn.touches_zero(expr) else seen


def open_factors(scope: Context, form: Form) -> list[Expr]:
    """The factors whose signs the context does not show."""
    odd = (base for base, count in normal.factors_of(scope, form)[1].items() if count % 2 == 1)
    return [base for base in odd if scope.sign(read(base)) & NE == NE]


def complexity(exprs: Iterable[Expr], name: str) -> float:
    """Roughly, how many derivatives in the variable stand between these sums and a constant."""
    score = 0.0
    for expr in exprs:
        form = read(expr)
        moving = [base for base in atoms(form) if name in base.free]
        for base in moving:
            degree = max(abs(float(count)) for count in by_powers(form, base))
            depth = sum(node.op in _WEIGHTS and _WEIGHTS[node.op] > 5 and name in node.free for node in nodes(base))
            weight = _WEIGHTS.get(base.op, 16) + 3 * max(depth - 1, 0)
            score += weight * (1 if base.op == "exp" else degree) + (degree / 2 if base.op == "var" else 0)
        score += 3 * len(grouped(form, lambda base: base.op == "exp" and name in base.free)) + len(form) / 8
    return score


class End(NamedTuple):
    """An end of a variable's range, and the signs of the distance to it."""

    at: Expr
    gap: Signs


@lru_cache(maxsize=1 << 10)
def ends(scope: Context, name: str) -> tuple[list[End], list[End]]:
    """The lower and the upper ends that the hypotheses give, and the box's where no constant one is as good."""
    found: tuple[list[End], list[End]] = ([], [])
    for form, allowed in scope.facts:
        if bound := as_bound(scope, form, name):
            at, gap = write(bound[0].root(scope)), TIMES[bound[1]][allowed]
            for side, half in enumerate((GE, LE)):
                if within(gap, half):
                    found[side].append(End(at, GT if gap in (LT, GT) else GE))
    for side, edge in enumerate(scope.range_of(var(name)).ends):
        constant = [scope.range_of(end.at) for end in found[side] if not end.at.free]
        tight = any(
            span.hi + 1e-9 * abs(edge) >= edge if side == 0 else span.lo - 1e-9 * abs(edge) <= edge for span in constant
        )
        if not tight and (value := exact(edge)) is not None:
            found[side].append(End(value, GT if scope.has(scope.form(sub(var(name), value)), LT | GT) else GE))
    return found


def exact(value: arb) -> Expr | None:
    """An exact ball as an expression of moderate size."""
    if not value.is_finite():
        return None
    mantissa, exponent = value.mid().man_exp()
    if abs(exponent) > 1 << 40:
        return None
    return mul(num(mantissa), power(num(2), num(exponent)))


def nice(value: arb, bits: int = 5) -> Expr | None:
    """A short dyadic number near the value."""
    if not value.is_finite():
        return None
    mantissa, exponent = value.mid().man_exp()
    spare = max(int(abs(mantissa).bit_length()) - bits, 0)
    return exact(arb((mantissa >> spare, exponent + spare)))


def isolate(expr: Expr, target: Expr, name: str) -> Expr | None:
    """The variable's value at which expr equals the target, if it occurs once, under invertible operations."""
    if expr.op == "var":
        return target
    holders = [argument for argument in expr.args if name in argument.free]
    if len(holders) != 1:
        return None
    inner = holders[0]
    others = [argument for argument in expr.args if argument is not inner]
    if expr.op in ("add", "mul"):
        return isolate(inner, sub(target, add(*others)) if expr.op == "add" else div(target, mul(*others)), name)
    if expr.op == "pow":
        is_base = inner is expr.args[0]
        return isolate(inner, power(target, div(ONE, others[0])) if is_base else div(ln(target), ln(others[0])), name)
    inverse = {"exp": ln, "ln": exp}.get(expr.op)
    return inverse and isolate(inner, inverse(target), name)


def term_expr(monomial: Monomial, coefficient: fmpq) -> Expr:
    return mul(num(coefficient), monomial_expr(monomial))
