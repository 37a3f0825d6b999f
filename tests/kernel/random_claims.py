"""Seeded random expressions and domains, with points of them and values from the point evaluator."""

from functools import lru_cache

from flint import fmpq

from tests.kernel.proving import claim, expr
from verify.kernel.algebra import signs
from verify.kernel.judge.checker import domain_of
from verify.kernel.point.values import NoValue, Session, Unknown, claim_at, value_at
from verify.kernel.term.expr import num

_LEAVES = ["x", "x", "x", "y", "y", "n", "n", "m", "0", "1", "1", "2", "3", "(-1)", "(-2)", "(1/2)", "pi", "e"]
_ALGEBRA = ["(@+@)", "(@-@)", "(@*@)", "(@/@)", "(-@)", "(@-1)", "(@-2)", "(@+1)", "(@*@+@)", "@^2", "@^3", "@^(-1)"]
_ELEMENTARY = ["sqrt(@)", "@^(1/3)", "@^(-3/2)", "@^@", "exp(@)", "ln(@)", "abs(@)", "atan(@)", "sin(@)", "cos(@)"]
_SPECIAL = [
    *("min(@,@)", "max(@,@)", "floor(@)", "ceil(@/2)", "(-1)^n", "(-1)^@", "@^n", "@^m", "2^@", "cos(pi*@/6)"),
    *("gamma(@)", "loggamma(@)", "factorial(n)", "binomial(@,@)", "binomial(n,m)", "polygamma(1,@)", "uppergamma(@,@)"),
    *("erf(@)", "erfc(@)", "erfinv(@)", "erfcinv(@)", "He(n,@)", "He(m+2,@)", "hermite(3,@)", "tan(@)", "tanh(@)"),
    *("asin(@)", "acos(@)", "asinh(@)", "LambertW(@)", "exp(LambertW(@))", "asin(sin(@))", "zeta(@)", "xlogy(@,@)"),
    *("Piecewise((@,@<@),(@,True))", "Piecewise((@,@=@),(@,True))", "Derivative(@,x)", "Coefficient(@,(x,2))"),
    *("Sum(@,(n,m,3))", "Sum(@,(m,1,n))", "Sum(@,(odd n,-1,n))", "Sum(@,(even m,n,n+3))", "Product(@,(m,1,n))"),
]
SMOOTH = _ALGEBRA + _ELEMENTARY
SHAPES = _ALGEBRA * 4 + _ELEMENTARY * 3 + _SPECIAL

_REAL = ["{} real", "{} > 0", "{} >= 0", "{} < 0", "{} <= 0", "{} >= 1", "{} in (0, 1)", "{} in [-1, 1]", "{} > 2"]
_WHOLE = ["integer {} in (-oo, oo)", "integer {} >= 0", "integer {} > 1", "even {} >= 0", "odd {} > -3", "odd {} < 0"]
_HYPOTHESES = ["", "", "", "x < y", "x >= y", "x*y > 0", "m <= n", "m < n", "x = y", "2*x + n > 1", "n > x", "x^2 <= y"]
_REALS = [fmpq(p, q) for p in range(-4, 8) for q in (1, 1, 2, 3)]


def random_text(rng, depth, shapes=SHAPES, pool=None):
    """Subtrees come back often, so that terms cancel and factors are shared."""
    pool = [] if pool is None else pool
    if pool and rng.random() < 0.25:
        return rng.choice(pool)
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(_LEAVES)
    first, *pieces = rng.choice(shapes).split("@")
    pool.append("(" + first + "".join(random_text(rng, depth - 1, shapes, pool) + piece for piece in pieces) + ")")
    return pool[-1]


def random_expr(rng, depth, shapes=SHAPES):
    return expr(random_text(rng, depth, shapes))


def random_domain(rng, count=4):
    """Its text, its context, and up to `count` of its points."""
    ranges = [rng.choice(_REAL if name in "xy" else _WHOLE).format(name) for name in "xynm"]
    text = f"{'; '.join(ranges)} | {rng.choice(_HYPOTHESES)}"
    stated = claim(f"0 = 0 | {text}")
    choices = {}
    for declaration in stated.declarations:
        alone = stated._replace(declarations=(declaration,), hypotheses=())
        values = map(num, _REALS if declaration.kind == "real" else range(-4, 6))
        choices[declaration.name] = [value for value in values if _holds(alone, ((declaration.name, value),))]
    tries = ({name: rng.choice(values) for name, values in choices.items()} for _ in range(3 * count))
    return text, domain_of(stated), [point for point in tries if _holds(stated, tuple(point.items()))][:count]


@lru_cache(maxsize=1 << 12)
def _holds(stated, point):
    return claim_at(stated, dict(point)).status == "holds"


def value(tree, point):
    """An enclosure, "none" if there is certainly no value, or "unknown"."""
    try:
        return value_at(tree, point, 15, Session(20_000))
    except NoValue:
        return "none"
    except Unknown:
        return "unknown"


def allows(allowed, enclosure):
    return bool(allowed & signs.of_interval(enclosure))
