"""Seeded random trees of every shape that the parser can make."""

from verify.kernel.functions.lowering import ARITY
from verify.kernel.term.expr import BINDERS, INFINITY, PI, SYMBOLS, E, Expr, Variable, apply, num, var
from verify.language.limits import read_decimal

NAMES = ("x", "k", "d", "theta", "x_1", "theta_k", "lambda", "rate")
_NUMBERS = ("0", "1", "2", "3", "12", "0.5", "0.996", "1e-9", "2.5e-300", "123456789012345678901234567890")
_AS_LOG = ("log2", "log10")  # LaTeX writes these as it does log(x, 2), so they read back as that.
_FUNCTIONS = sorted(
    op for op, count in ARITY.items() if count != 0 and op not in BINDERS and op not in ("add", "mul", *_AS_LOG)
)
_COMMON = ("add", "sub", "mul", "mul", "div", "pow", "neg", "ln", "factorial")


def random_tree(rng, depth=4, names=NAMES):
    if depth == 0 or rng.random() < 0.12:
        constants = [constant for constant, name in ((PI, "pi"), (E, "E")) if name not in names]
        return rng.choice([num(read_decimal(rng.choice(_NUMBERS))), var(rng.choice(names))] * 3 + constants)

    def below(scope=names):
        return random_tree(rng, depth - 1, scope)

    op = rng.choice(rng.choice([_COMMON] * 7 + [_FUNCTIONS] * 2 + [sorted(BINDERS.keys() & ARITY)]))
    if op in BINDERS:
        kind = rng.choice(("integer", "even", "odd")) if op in ("sum", "product") else "real"
        bound = Variable(rng.choice(("i", "t", "x")), kind)
        limits = [below() for _ in range(ARITY[op] - 1)]
        if op in ("sum", "integral") and rng.random() < 0.3:
            limits = [rng.choice((limits[0], apply("neg", INFINITY))), INFINITY]
        if op == "derivative" and bound.name in names and rng.random() < 0.7:
            limits = [var(bound.name)]
        return Expr(op, (below((*names, bound.name)), *limits), bound)
    count = ARITY[op] or (2 if op in ("add", "mul") else rng.choice((2, 3)))
    return Expr(op, tuple(below() for _ in range(count)), rng.choice(SYMBOLS) if op == "if" else None)
