"""Every function that a claim may call, against mpmath. A new record is covered by its spelling alone."""

import itertools
import random
from contextlib import suppress
from functools import cache

import mpmath
import numpy as np
import pytest
import sympy
from flint import acb, arb, ctx

from benchmarks.to_sympy import to_sympy
from tests.kernel.test_enclose import contains, random_range, span, to_mpf
from verify.crosscheck import wide
from verify.crosscheck.evaluate import FloatRows
from verify.crosscheck.functions import written_out
from verify.kernel.algebra.asymptotics import limit
from verify.kernel.algebra.context import context, simplify
from verify.kernel.algebra.domain import is_evident, requirements
from verify.kernel.algebra.signs import EQ, OF_SYMBOL, of_interval, within
from verify.kernel.functions.analytic import NotSmooth
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.lowering import ABBREVIATIONS, ARITY, lower
from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.point.integrand import Integrand
from verify.kernel.point.series import coefficient
from verify.kernel.point.values import NoValue, PointEvaluator, Session, Unknown, value_at
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import Interval
from verify.kernel.ranges.series import taylor_coefficients
from verify.kernel.ranges.slope import slope
from verify.kernel.term.core import add, mul, put, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, Variable, apply, nodes, num, var
from verify.language.latex_reader import parse_latex_expression
from verify.language.names import NAMES, SPELLINGS
from verify.language.parse import parse_expression
from verify.language.printers.latex import to_latex
from verify.language.printers.text import to_text
from verify.language.symbolic import from_sympy

OPS = sorted({*FUNCTIONS, *SPELLINGS})
PLACES = "abcd"
GRID = [-3, -2.5, -1, -0.75, -0.25, 0, 0.125, 0.5, 1, 1.5, 2, 3, 7.25]


def natural(*values):
    return all(n >= 0 and n == int(n) for n in values)


def multi_indices(k, d):
    return [j for j in itertools.product(range(int(d) + 1), repeat=int(k)) if sum(j) <= d]


def hermite(n, x):
    before, value = 0, 1
    for i in range(int(n)):
        before, value = value, x * value - i * before
    return value


# Where mpmath has no function of the same name.
REFERENCES = {
    "abs": abs,
    "min": min,
    "max": max,
    "pow": mpmath.power,
    "root": lambda x, n: mpmath.power(x, 1 / n),
    "log2": lambda x: mpmath.log(x, 2),
    "xlogy": lambda x, y: x * mpmath.log(y) if x else x,
    "EulerGamma": mpmath.euler,
    "normal_pdf": mpmath.npdf,
    "erfcinv": lambda x: mpmath.erfinv(1 - x),
    "uppergamma": mpmath.gammainc,
    "He": hermite,
    "count_indices": lambda k, d: len(multi_indices(k, d)),
    "count_support": lambda k, d, t, s: sum(
        sum(map(bool, j)) == t and not any(entry % s for entry in j) for j in multi_indices(k, d)
    ),
}
# Where mpmath has real values beyond the domain that docs/language.md gives.
DOMAINS = {
    "log": lambda x, base: x > 0 and base > 0,
    "loggamma": lambda x: x > 0,
    "polygamma": lambda n, x: natural(n) and n < 7 and x > 0,
    "uppergamma": lambda a, x: x > 0 or x == 0 < a,
    "binomial": lambda n, r: natural(r) or (natural(n) and r == int(r)) or min(n, r, n - r) > -1,
    "He": lambda n, x: natural(n),
    "hermite": lambda n, x: natural(n),
    "count_indices": lambda *sizes: natural(*sizes) and max(sizes) < 4,
    "count_support": lambda *sizes: natural(*sizes) and max(sizes) < 4 and sizes[3] > 0,
}


@pytest.fixture(autouse=True)
def _precisions():
    with ctx.workprec(64), mpmath.workprec(160):
        yield


def continued(op):
    return REFERENCES.get(op) or next(getattr(mpmath, name) for name in NAMES.get(op, (op,)) if hasattr(mpmath, name))


def reference(op, *args):
    """mpmath's value, or None if that is not a real number."""
    if op in DOMAINS and not DOMAINS[op](*args):
        return None
    try:
        value = mpmath.mpmathify(continued(op)(*map(mpmath.mpf, args)))
    except (ValueError, ZeroDivisionError):
        return None
    return value.real if mpmath.isfinite(value) and not value.imag else None


def generic(op):
    return apply(op, *map(var, PLACES[: ARITY[op] if ARITY[op] is not None else 2]))


def exact(x):
    return num(*float(x).as_integer_ratio())


@cache
def grid(op):
    """Points about the usual edges of domains, each with the reference's value."""
    count = len(generic(op).args)
    points = list(itertools.product(GRID if count < 3 and "count" not in op else (-1, 0, 0.5, 1, 2, 3), repeat=count))
    return [(args, reference(op, *args)) for args in random.Random(op).sample(points, min(len(points), 120))]


def at(args):
    return dict(zip(PLACES, map(exact, args)))


def pinned(args):
    """The context that holds just this point."""
    scope = context(tuple(Variable(name, "integer" if x == int(x) else "real") for name, x in zip(PLACES, args)))
    for name, x in at(args).items():
        scope = scope.assume(sub(var(name), x), EQ)
    return scope


def is_granted(scope, expr, **regularity):
    try:
        return not requirements(scope, expr, **regularity)
    except Rejected:
        return False


def agrees(found, expected):
    """Whether a narrow ball holds the value."""
    near = arb(mpmath.nstr(expected, 35), 1e-25 * (1 + abs(float(expected))))
    return found.is_finite() and found.overlaps(near) and found.rad() < 1e-9 * (1 + abs(float(expected)))


def test_each_function_has_one_record_and_a_spelling():
    assert FUNCTIONS.keys().isdisjoint(ABBREVIATIONS)
    assert {*FUNCTIONS, *ABBREVIATIONS} - {"e", "pi", "pow", "neg", "sub", "div"} == SPELLINGS.keys()


@pytest.mark.parametrize("op", OPS)
def test_value_and_domain(op):
    expr = lower(generic(op))
    for args, expected in grid(op):
        if expected is None:
            assert not is_granted(pinned(args), expr), args
            with pytest.raises(NoValue):
                value_at(expr, at(args))
        else:
            assert agrees(value_at(expr, at(args)).ball(), expected), args
    inside = [args for args, expected in grid(op) if expected is not None]
    assert sum(is_granted(pinned(args), expr) for args in inside) >= len(inside) * 0.8 > 0


@pytest.mark.parametrize("op", OPS)
def test_normal_form(op):
    for args, expected in grid(op):
        if expected is not None:
            for expr in (simplify(lower(generic(op))), simplify(lower(apply(op, *map(exact, args))))):
                assert agrees(value_at(expr, at(args)).ball(), expected), (args, expr)


@pytest.mark.parametrize("op", OPS)
def test_range(op):
    rng, expr = random.Random(op), lower(generic(op))
    for _ in range(60 if op in ("uppergamma", "zeta") else 200 * len(expr.free) ** 2 or 1):
        ranges = [random_range(rng) for _ in generic(op).args]
        found = enclose(expr, {name: interval for name, (interval, _) in zip(PLACES, ranges)})
        for args in zip(*(rng.sample(members := list(points), len(members)) for _, points in ranges)):
            assert (value := reference(op, *args)) is None or contains(found, value), (ranges, args, found)
    for args, expected in grid(op):
        found = enclose(expr, {name: span(x, x) for name, x in zip(PLACES, args)})
        assert expected is None or contains(found, expected), args


@pytest.mark.parametrize("op", OPS)
def test_derivative_and_series(op):
    """Wherever one of the three ways finds a function smooth, it has mpmath's Taylor coefficients."""
    expr, compared = lower(generic(op)), 0
    for args, value in grid(op)[:24]:
        for place, name in enumerate(PLACES[: len(args)]):
            found = list(_coefficients(expr, name, args))
            if found:
                assert value is not None or len(args) > 1, args  # A box promises nothing where there is no value.
            if found and value is not None:
                expected = mpmath.taylor(_along(op, args, place), mpmath.mpf(args[place]), 3, chop=False)
                assert all(agrees(ball, expected[order]) for order, ball in found), (args, name, found)
                compared += 1
    assert compared or not expr.free or (op in FUNCTIONS and FUNCTIONS[op].integer)


def _along(op, args, place):
    return lambda x: continued(op)(*map(mpmath.mpf, (*args[:place], x, *args[place + 1 :]))).real


def _coefficients(expr, name, args):
    box = {each: span(x, x) for each, x in zip(PLACES, args)}
    with suppress(NotSmooth):
        yield from enumerate(taylor_coefficients(expr, name, box, 3))
    with suppress(Rejected):
        if is_granted(pinned(args), expr, smooth=name):
            formula = derivative(expr, name)
            if not any(node.op == "sum" for node in nodes(formula)):
                yield 1, value_at(formula, at(args)).ball()
            elif args[0] >= 3:  # A series gives few digits, and only where it converges quickly.
                rough = value_at(formula, at(args), 1, Session(100_000)).ball()
                assert rough.rad() < 1e-3 and rough.overlaps(taylor_coefficients(expr, name, box, 1)[1])
    with suppress(NoValue, Unknown):
        about = put(expr, name, add(var("z"), at(args)[name]))
        yield 3, value_at(Expr("coefficient", (about, num(3)), Variable("z")), at(args)).ball()


@pytest.mark.parametrize("op", [op for op in OPS if ARITY[op] == 1])
def test_slopes_and_series_over_a_cell(op):
    expr = lower(generic(op))
    for lo, hi in [*itertools.pairwise(GRID), *((x + 1e-3, x + 2e-3) for x in GRID)]:
        box, middle = {"a": span(lo, hi)}, mpmath.mpf(lo + 0.4 * (hi - lo))
        if reference(op, middle) is None:
            continue
        with suppress(NotSmooth):
            found = slope(expr, "a", box, {})
            assert contains(found, (reference(op, hi) - reference(op, lo)) / (mpmath.mpf(hi) - lo)), (lo, hi)
        with suppress(NotSmooth):
            found = taylor_coefficients(expr, "a", box, 2)[2]
            expected = mpmath.taylor(_along(op, (middle,), 0), middle, 2)[2]
            assert contains(Interval.around(found), expected), (lo, hi)


@pytest.mark.parametrize("op", FUNCTIONS)
def test_what_a_record_states_besides(op):
    function = FUNCTIONS[op]
    for args, value in function.exact.items():
        assert simplify(apply(op, *args)) is simplify(value)
        near = [to_mpf(value_at(x, {}, 45).hi) for x in (*args, value)]
        assert abs(continued(op)(*near[:-1]) - near[-1]) < 1e-20
    for args, value in grid(op):
        if value is not None:
            assert value > 0 or not function.positive
            assert value == int(value) or not function.integer
            assert not function.odd or reference(op, -args[0]) == -value
            assert function.ball is None or agrees(function.ball(*map(arb, args)), value)
            conditions, facts = function.facts(generic(op), *generic(op).args) if function.facts else ((), [])
            for expr, symbol in facts if all(is_evident(pinned(args), each) for each in conditions) else ():
                assert within(OF_SYMBOL[symbol], of_interval(value_at(expr, at(args), 1, Session(20_000)))), (
                    args,
                    expr,
                )
            if function.crossing:
                assert mpmath.sign(value) == function.crossing[1] * mpmath.sign(args[0] - function.crossing[0])
    for far, end in zip((-1, 1), function.limits):
        if end is not None:
            others, size = [1.5] * (function.arity - 1), 100 if end is ZERO else 1e30
            gap = reference(op, *others, far * size) - float(value_at(end, {}).lo)
            assert abs(gap) < (mpmath.exp(-size / 2) if end is ZERO else 1e-15)
            tree = apply(op, *map(exact, others), var("x"))
            assert limit(context((Variable("x"),)), tree, "x", None, -far) is simplify(end)


@pytest.mark.parametrize("op", [op for op, function in FUNCTIONS.items() if function.continuation])
def test_a_continuation_has_no_jump(op):
    function = FUNCTIONS[op]
    for x, y in itertools.product((-3, -0.25, 0, 0.5, 2), repeat=2):
        z = acb(arb(x, 1e-9), arb(y, 1e-9))
        args = (z, 0.5) if op == "pow" else (*[3] * (function.arity - 1), z)
        if (found := function.continuation(*map(acb, args))).is_finite():
            expected = continued(op)(*(mpmath.mpc(x, y) if each is z else each for each in args))
            assert abs(found - acb(complex(expected))) < 1e-5 * (1 + abs(complex(expected))), (x, y)
        else:
            assert (x, y) != (0.5, 0)


@pytest.mark.parametrize("op", OPS)
def test_float_path(op):
    inside = [(args, value) for args, value in grid(op) if value is not None]
    columns = {name: wide.of(np.array(column, float)) for name, column in zip(PLACES, zip(*(a for a, _ in inside)))}
    with np.errstate(all="ignore"):
        found, errors = FloatRows(columns, len(inside)).column(written_out(generic(op))).floats()
    known = np.flatnonzero(errors < 1e-8 * (1 + abs(found)))
    assert len(known) >= len(inside) * 0.7
    assert all(abs(inside[row][1] - found[row]) <= errors[row] + 1e-40 for row in known)


@pytest.mark.parametrize("op", SPELLINGS)
def test_each_spelling_reads_back(op):
    expr = generic(op)
    assert parse_expression(to_text(expr), PLACES) is expr
    assert lower(parse_latex_expression(to_latex(expr), PLACES)) is lower(expr)
    args, value = next(pair for pair in grid(op) if pair[1] is not None and all(pair[0]))
    assert agrees(value_at(from_sympy(to_sympy(expr)), at(args)).ball(), value)
    assert abs(
        complex(
            to_sympy(apply(op, *map(exact, args)))
            .doit()
            .replace(sympy.erfcinv, lambda y: sympy.erfinv(1 - y))
            .evalf(20)
        )
        - value
    ) < 1e-9 * (1 + abs(value))


X, BOX = var("x"), {"x": span(1, 2)}
WALKS = {
    "lower": lower,
    "domain": lambda expr: requirements(pinned(()).declare("x", "real"), expr),
    "normal form": lambda expr: context((Variable("x"),)).form(expr),
    "limit": lambda expr: limit(context((Variable("x"),)), expr, "x", ZERO, 1),
    "derivative": lambda expr: enclose(derivative(expr, "x"), BOX),
    "range": lambda expr: enclose(expr, BOX),
    "slope": lambda expr: slope(expr, "x", BOX, {}),
    "series": lambda expr: taylor_coefficients(expr, "x", BOX, 3),
    "value": lambda expr: value_at(expr, {"x": ONE}),
    "point": lambda expr: PointEvaluator.at(Session(), {"x": ONE}, 64).value(expr),
    "point series": lambda expr: coefficient(PointEvaluator.at(Session(), {}, 64), expr, "x", ONE, 2),
    "integrand": lambda expr: Integrand(PointEvaluator.at(Session(), {}, 64), expr, "x").formula(BOX["x"]),
    "floats": lambda expr: FloatRows({"x": wide.ONE}, 1).value(written_out(expr)),
    "text": to_text,
    "LaTeX": to_latex,
    "SymPy": to_sympy,
}


@pytest.mark.parametrize("walk", WALKS)
@pytest.mark.parametrize("unknown", [apply("mystery", X), mul(X, apply("mystery"))], ids=["function", "constant"])
def test_each_walk_refuses_an_unknown_operator(walk, unknown):
    with pytest.raises((Rejected, KeyError), match="mystery"):
        WALKS[walk](add(unknown, X))


@pytest.mark.parametrize("expr", [apply("exp", X, X), apply("tan", X, X), apply("min", X), apply("pi", X)])
def test_a_wrong_number_of_arguments_is_refused(expr):
    with pytest.raises(Rejected, match="not a known function"):
        lower(expr)
