"""Trees from SymPy.

SymPy simplifies as it builds, and not always correctly: it cancels x/x, and decides some exact comparisons wrongly. So
what comes in is refused wherever it shows that SymPy has guessed or assumed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple

import sympy
from flint import arb, ctx
from sympy.codegen import cfunctions
from sympy.core.function import AppliedUndef

from verify.errors import InputError
from verify.kernel.algebra.context import simplify
from verify.kernel.functions.lowering import ARITY, lower
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import WHOLE, Interval
from verify.kernel.term.claim import Declaration, Relation
from verify.kernel.term.core import add, is_whole, sub
from verify.kernel.term.expr import INFINITY, ONE, ZERO, Expr, Kind, Variable, apply, num, substitute, var
from verify.kernel.term.sorts import is_scalar
from verify.language.limits import MAX_DEPTH, TOO_DEEP, check_extent
from verify.language.names import KEYWORDS, SPELLINGS, clean_name
from verify.language.printers.surface import surface

_NAMES = {op: spelling.sympy or op for op, spelling in SPELLINGS.items() if spelling.sympy is not None}
_NAMES |= {"add": "Add", "mul": "Mul", "pow": "Pow", "pi": "pi", "e": "E"}
CLASSES = {op: getattr(sympy, name) for op, name in _NAMES.items()}
_OPS = {function: op for op, function in CLASSES.items()} | {cfunctions.log2: "log2", cfunctions.log10: "log10"}
RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, "=": sympy.Eq, ">=": sympy.Ge, ">": sympy.Gt}
_SYMBOLS = {relation: symbol for symbol, relation in RELATIONS.items()}
RANGED = {"sum": sympy.Sum, "product": sympy.Product, "integral": sympy.Integral}

NO_FLOATS = 'a float is already rounded; write an exact number, such as "0.1" or Fraction(1, 10)'
_DECIDED = "Python or SymPy has already decided this relation, and may be wrong; pass text, or use evaluate=False"


class _Domain(NamedTuple):
    """Where a symbol runs, and what that certainly implies, in SymPy's words."""

    span: Interval = WHOLE
    facts: tuple[str, ...] = ("real",)


_Domains = Mapping[str, _Domain]


def from_sympy(value: Any, declared: Sequence[Declaration] = ()) -> Expr:
    """A SymPy expression, or an exact Python number. It has SymPy's meaning on the declared ranges."""
    _symbols_by_name([value])
    return check_extent(surface(check_extent(_read(value, _declared(declared), 0)), fractions=True))


def relations_from_sympy(value: Any, declared: Sequence[Declaration] = ()) -> tuple[Relation, ...]:
    """A SymPy relation, or several joined by And."""
    _symbols_by_name([value])
    links = _conjuncts(value)
    return tuple(Relation(from_sympy(left, declared), sign, from_sympy(right, declared)) for left, sign, right in links)


def _conjuncts(value: Any) -> list[tuple[Any, str, Any]]:
    if isinstance(value, bool | sympy.logic.boolalg.BooleanAtom):
        raise InputError(_DECIDED + " (for an equation, write Eq(a, b, evaluate=False), not ==)")
    if isinstance(value, sympy.And):
        return [link for part in value.args for link in _conjuncts(part)]
    if type(value) not in _SYMBOLS:
        raise InputError(f"expected a relation with <, <=, Eq, >= or >, not {type(value).__name__}")
    return [(value.lhs, _SYMBOLS[type(value)], value.rhs)]


def _read(value: Any, ranges: _Domains, depth: int, infinite: bool = False) -> Expr:
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, float | sympy.Float):
        raise InputError(NO_FLOATS)
    if isinstance(value, Decimal) and value.is_finite():
        value = Fraction(value)
    if isinstance(value, Rational) and not isinstance(value, bool):
        return num(int(value.numerator), int(value.denominator))
    if not isinstance(value, sympy.Expr):
        raise InputError(f"expected text, an exact number or a SymPy expression, not {type(value).__name__}")
    if value in (sympy.oo, -sympy.oo) and infinite:
        return INFINITY if value == sympy.oo else apply("neg", INFINITY)
    if value in _OPS:
        return apply(_OPS[value])
    if isinstance(value, sympy.Symbol):
        return var(_name(value))
    if isinstance(value, AppliedUndef):
        if not value.func.default_assumptions.items() <= sympy.Symbol("x", real=True).assumptions0.items():
            raise InputError(f"the SymPy function `{value.name}` has assumptions; declare its range instead")
        arguments = tuple([_read(argument, ranges, depth + 1) for argument in value.args])
        return Expr("symbol", arguments, Variable(_name(sympy.Symbol(value.name)), "function"))
    if isinstance(value, sympy.UnevaluatedExpr):
        return _read(value.args[0], ranges, depth + 1)
    if value.func in _OPS:
        op = "log" if value.func is sympy.log and len(value.args) == 2 else _OPS[value.func]
        args = tuple([_read(argument, ranges, depth + 1) for argument in value.args])
        if op == "LambertW" and args[1:] == (ZERO,):  # the principal branch
            return Expr(op, args[:1])
        if ARITY[op] in (None, len(args)):
            return args[0] if len(args) == 1 and ARITY[op] is None else Expr(op, args)
    return _read_form(value, ranges, depth + 1)


def _read_form(value: Any, ranges: _Domains, depth: int) -> Expr:
    op = next((op for op, form in RANGED.items() if type(value) is form), None)
    if op is not None and all(len(limit) == 3 for limit in value.limits):
        return _read_ranged(op, value.function, value.limits, ranges, depth)
    if type(value) is sympy.Derivative and all(n.is_Integer and n < MAX_DEPTH for _, n in value.variable_count):
        for symbol in value.variables:
            # A derivative looks to both sides of its point, where only a strict sign still holds.
            strict = [fact for fact in ranges.get(_name(symbol), _Domain()).facts if fact in ("positive", "negative")]
            ranges = _bind(symbol, _Domain(WHOLE, ("real", *strict)), ranges, "a derivative in it")
        expr = _read(value.expr, ranges, depth)
        for name in map(_name, value.variables):
            expr = Expr("derivative", (expr, var(name)), Variable(name))
        return expr
    # Where one variable's point mentions another, SymPy's result depends on the order in which it substitutes.
    if type(value) is sympy.Subs and (len(value.point) == 1 or not value.point.has(*value.variables)):
        points, inside = [_read(point, ranges, depth) for point in value.point], ranges
        for symbol, point in zip(value.variables, points):
            at = _between(*_span(point, ranges).ends, "integer" if is_whole(point) else "real")
            inside = _bind(symbol, ranges.get(point.data, at) if point.op == "var" else at, inside, "its value in Subs")
        return substitute(_read(value.expr, inside, depth), dict(zip(map(_name, value.variables), points)))
    if type(value) is sympy.Piecewise and value.args[-1].cond is sympy.true:
        expr = _read(value.args[-1].expr, ranges, depth)
        for branch, condition in reversed(value.args[:-1]):
            taken = _read(branch, ranges, depth)
            for left, symbol, right in reversed(_conjuncts(condition)):
                taken = Expr("if", (_read(left, ranges, depth), _read(right, ranges, depth), taken, expr), symbol)
            expr = taken
        return expr
    raise InputError(f"SymPy's {type(value).__name__} has no meaning in a claim, at least in this form")


def _read_ranged(op: str, body: Any, limits: Sequence[Any], ranges: _Domains, depth: int) -> Expr:
    """A sum, product or integral, with its last range outermost.

    Where ours is empty, SymPy's sum from a to b < a is minus the sum from b + 1 to a - 1 (Karr's convention), and its
    product is the reciprocal. So unless the limits are plainly in order, that second range is written out too.
    """
    if not limits:
        return _read(body, ranges, depth)
    *inner, (index, *ends) = limits
    if op == "sum" and (ends[0] == sympy.oo or ends[1] == -sympy.oo):
        raise InputError("a sum cannot start at oo or end at -oo")
    first, last = (_read(end, ranges, depth, infinite=op != "product") for end in ends)
    runs = [(first, last)]
    if ends[0] != -sympy.oo and ends[1] != sympy.oo:
        if op == "integral":
            runs.append((last, first))
        elif not _span(add(sub(last, first), ONE), ranges).lo >= 0:
            runs.append((add(last, ONE), sub(first, ONE)))
    least, most = min(_span(a, ranges).lo for a, _ in runs), max(_span(b, ranges).hi for _, b in runs)
    bound = Variable(_name(index), "real" if op == "integral" else "integer")
    # An integral's ends add nothing to it.
    inside = _bind(index, _between(least, most, bound.kind, *[op == "integral"] * 2), ranges, f"its range in the {op}")
    term = _read_ranged(op, body, inner, inside, depth + 1)
    parts = [Expr(op, (term, *run), bound) for run in runs]
    return parts[0] if op == "integral" or len(parts) == 1 else apply("sub" if op == "sum" else "div", *parts)


def _name(symbol: Any) -> str:
    name = clean_name(re.sub(r"[\\{}]", "", symbol.name)) if isinstance(symbol, sympy.Symbol) else ""
    if not re.fullmatch(r"[^\W\d_]\w*", name) or name in KEYWORDS:
        raise InputError(f"`{symbol}` cannot name a variable; use letters, digits and _")
    return name


def _symbols_by_name(values: Iterable[Any], free: bool = False) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for value in values:
        if isinstance(value, sympy.Basic):
            for symbol in sorted(value.free_symbols if free else value.atoms(sympy.Symbol), key=str):
                if found.setdefault(_name(symbol), symbol) != symbol:
                    raise InputError(f"two different SymPy symbols are both called `{_name(symbol)}`")
    return found


def declare_symbols(values: Sequence[Any], declared: Sequence[Declaration]) -> tuple[Declaration, ...]:
    """Declarations for the undeclared free symbols, from their assumptions.

    SymPy has already used a symbol's assumptions to simplify, so they must hold on the whole range that is checked.
    """
    symbols = _symbols_by_name(values, free=True)
    names = {declaration.name for declaration in declared}
    implied = tuple(_implied(name, symbols[name]) for name in sorted(symbols.keys() - names))
    applied = [each for value in values if isinstance(value, sympy.Basic) for each in value.atoms(AppliedUndef)]
    functions = {_name(sympy.Symbol(each.name)) for each in applied}
    implied += tuple(Declaration(name, "function") for name in sorted(functions - names))
    ranges = _declared((*implied, *declared))
    for name, symbol in symbols.items():
        _bind(symbol, ranges[name], ranges, "its declaration")
    return implied


def _implied(name: str, symbol: Any) -> Declaration:
    if not symbol.is_real:
        raise InputError(f"`{name}` is not declared; give its range in `domain`, or make the symbol real")
    kind: Kind = "even" if symbol.is_even else "odd" if symbol.is_odd else "integer" if symbol.is_integer else "real"
    lower_end, upper_end = (ZERO if bounded else None for bounded in (symbol.is_nonnegative, symbol.is_nonpositive))
    return Declaration(name, kind, lower_end, upper_end, bool(symbol.is_positive), bool(symbol.is_negative))


def _bind(symbol: Any, where: _Domain, ranges: _Domains, reason: str) -> _Domains:
    """The ranges with this one for the symbol, whose assumptions must follow from it."""
    certain = sympy.Symbol("x", **dict.fromkeys(where.facts, True)).assumptions0
    name = _name(symbol)
    if unmet := sorted(fact for fact, truth in symbol.assumptions0.items() if certain.get(fact) != truth):
        fact = min(unmet, key=lambda fact: (not symbol.assumptions0[fact], fact == "nonzero", len(fact)))
        raise InputError(
            f"the SymPy symbol `{symbol}` has {fact}={symbol.assumptions0[fact]}, which {reason} does not plainly "
            "imply; drop the assumption, or narrow the range"
        )
    return {**ranges, name: where}


def _declared(declarations: Sequence[Declaration]) -> _Domains:
    ranges: dict[str, _Domain] = {}
    for name, kind, low, high, lower_open, upper_open, *_ in declarations:
        least, most = (WHOLE if end is None else _span(end, ranges) for end in (low, high))
        ranges[name] = _between(least.lo, most.hi, kind, lower_open, upper_open)
    return ranges


def _between(least: arb, most: arb, kind: Kind, lower_open: bool = False, upper_open: bool = False) -> _Domain:
    facts: tuple[str, ...] = (kind,)
    if least >= 0:
        facts += ("positive" if least > 0 or lower_open else "nonnegative",)
    elif most <= 0:
        facts += ("negative" if most < 0 or upper_open else "nonpositive",)
    return _Domain(Interval(least, most) if least <= most else WHOLE, facts)


def _span(expr: Expr, ranges: _Domains) -> Interval:
    """An interval about the expression's values; the whole line for an infinite limit."""
    if INFINITY in (expr, *expr.args[:1]) or not is_scalar(expr):
        return WHOLE
    with ctx.workprec(128):
        return enclose(simplify(lower(expr)), {name: where.span for name, where in ranges.items()})
