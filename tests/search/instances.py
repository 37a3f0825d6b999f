"""Claims as they are written, evaluated on finite instances with nothing from the kernel's lowering."""

import math
import operator
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np

from verify.kernel.term.expr import INFINITY, Expr, Variable, nodes, num, var
from verify.kernel.term.statements import function

PLAIN = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "div": lambda top, bottom: top * (1 / bottom),
    **{"sub": operator.sub, "neg": operator.neg, "pow": math.pow, "abs": abs, "min": min, "max": max},
    **{"sqrt": math.sqrt, "exp": math.exp, "ln": math.log, "floor": math.floor, "indicator": float},
    **{"pi": lambda: math.pi, "e": lambda: math.e, "oo": lambda: math.inf},
    **{"and": lambda *parts: all(parts), "or": lambda *parts: any(parts)},
}
TOTALS = {"sum": sum, "product": math.prod, "maximum": max, "minimum": min}
SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
INTEGERS, REALS = range(-3, 14), [-3, -1, -0.5, 0, 0.25, 1, 2, 5]
VALUES = [Fraction(x) for x in (0, 0, 1, 1, -1, 2, -2, 3, "1/2", "1/2", "-1/2", "1/4")]


def compares(left, symbol, right):
    gaps = np.atleast_1d(left - right)
    return all((0 if abs(gap) < 1e-9 else np.sign(gap)) in SIGNS[symbol] for gap in gaps)


class Instance:
    """A claim at a point. A term with no value raises ValueError or ArithmeticError."""

    def __init__(self, claim, point):
        self.claim, self.point = claim, point
        self.numbers = {name: self.value(x, {}, 1) for name, x in point.items() if x.op != "lambda"}
        spaces = [
            self.value(each.dimension, self.numbers, 1) for each in claim.declarations if each.dimension is not None
        ]
        self.entries = range(1, int(spaces[0] if spaces else self.numbers.get("#d", 1)) + 1)
        outcomes = range(1, int(self.numbers.get("#m", 1)) + 1)
        self.chances = {w: self.call("#P", w) if "#P" in point else 1 for w in outcomes}

    def call(self, name, *arguments):
        body, names = self.point[name], {}
        for argument in arguments:
            names[body.data.name], body = argument, body.args[0]
        return self.value(body, names, 1)

    def mean(self, at_outcome):
        return sum(chance * at_outcome(w) for w, chance in self.chances.items())

    def value(self, term, names, w):
        op, args = term.op, term.args

        def part(place, outcome=w, **bound):
            return self.value(args[place], names | bound, outcome)

        if op in ("num", "var"):
            return names[term.data] if op == "var" else int(term.data.p) / int(term.data.q)
        if op == "symbol":
            name, kind = term.data
            written, last = [part(place) for place in range(len(args))], [w] * ("random" in kind)
            if "vector" in kind:
                return np.array([self.call(name, *written, k, *last) for k in self.entries])
            return self.call(name, *written, *last)
        if op == "if":
            return part(2 if compares(part(0), term.data, part(1)) else 3)
        if op == "is":
            return compares(part(0), term.data, part(1))
        if op == "implies":
            return not part(0) or part(1)
        if op == "forall":
            return all(part(0, **{term.data.name: x}) for x in (REALS if term.data.kind == "real" else INTEGERS))
        if op in TOTALS:
            return TOTALS[op]([part(0, **{term.data.name: i}) for i in range(round(part(1)), round(part(2)) + 1)])
        if op in ("mean", "probability"):
            return self.mean(lambda j: part(0, j))
        if op == "variance":
            return self.mean(lambda j: part(0, j) ** 2) - self.mean(lambda j: part(0, j)) ** 2
        if op == "coordinate":
            return dict(zip(self.entries, part(0)))[part(1)]
        if op in ("inner", "norm", "mapped"):
            return self.linear(op, part, args, w)
        if op == "independent":
            return self.independent(args, names)
        if op in ("increasing", "decreasing", "convex", "concave"):
            values = [self.value(args[0].args[0], names | {args[0].data.name: x}, w) for x in REALS]
            slopes = np.diff(values) / np.diff(REALS)
            changes = np.diff(slopes) if op.startswith("con") else slopes
            return compares(changes, ">=" if op in ("increasing", "convex") else "<=", 0)
        return PLAIN[op](*(part(place) for place in range(len(args))))

    def linear(self, op, part, args, w):
        place = int(op == "mapped")
        is_vector = isinstance(part(place), np.ndarray)
        weights = dict.fromkeys(self.entries, 1) if is_vector else self.chances

        def entries(place):
            return part(place) if is_vector else np.array([part(place, j) for j in self.chances])

        if op == "mapped":
            matrix = np.array([[self.call(args[0].data.name, k, j) for j in weights] for k in weights])
            return matrix @ entries(1) if is_vector else (matrix @ entries(1))[w - 1]
        if op == "inner":
            return float(np.dot([*weights.values()], entries(0) * entries(1)))
        if args[1] is INFINITY:
            return float(max(abs(entries(0))))
        return float(np.dot([*weights.values()], abs(entries(0)) ** part(1))) ** (1 / part(1))

    def independent(self, families, names):
        members = []
        for family in families:
            for i in range(6) if family.op == "lambda" else [None]:
                body, bound = (family, {}) if i is None else (family.args[0], {family.data.name: i})
                members.append({w: self.value(body, names | bound, w) for w in self.chances})
        return all(
            compares(
                self.mean(lambda j, w=w: all(each[j] == each[w] for each in members)),
                "=",
                math.prod(self.mean(lambda j, w=w, each=each: each[j] == each[w]) for each in members),
            )
            for w in self.chances
        )

    def holds(self, relation):
        return all(
            compares(
                self.value(relation.left, self.numbers, w), relation.symbol, self.value(relation.right, self.numbers, w)
            )
            for w in self.chances
        )

    def is_inside(self):
        try:
            return all(map(self.holds, self.claim.conditions)) and all(map(self.is_in_range, self.claim.declarations))
        except (ValueError, ArithmeticError, KeyError):
            return False

    def is_in_range(self, declaration):
        places = product(range(5), repeat=arity(self.claim, declaration)) if declaration.range else ()
        return all(
            compares(self.call(declaration.name, *place), symbol, self.value(end, self.numbers, 1))
            for place in places
            for _, symbol, end in declaration.range
        )

    def is_counterexample(self):
        try:
            return self.is_inside() and not all(map(self.holds, self.claim.relations))
        except (ValueError, ArithmeticError, KeyError):
            return self.is_inside()


def arity(claim, declaration):
    sides = [side for each in (*claim.conditions, *claim.relations) for side in (each.left, each.right)]
    uses = [
        node for side in sides for node in nodes(side) if node.op == "symbol" and node.data.name == declaration.name
    ]
    kind = declaration.kind
    return (len(uses[0].args) if uses else 0) + ("vector" in kind) + ("random" in kind) + 2 * (kind == "linear")


def random_point(claim, random):
    """Small tables, whose entries lie in the constant ranges. The hypotheses are met only by chance."""

    def table(count, values):
        if not count:
            return num(*random.choice(values).as_integer_ratio())
        rows = [table(count - 1, values) for _ in range(random.choice((1, 3, 4, 4)))]
        body = rows.pop()
        for key, row in enumerate(rows, 1):
            body = Expr("if", (var(f"p{count}"), num(key), row, body), "=")
        return body

    weights = random.choice(([1], [1, 1], [1, 3], [1, 2, 1]))
    chances = num(weights[-1], sum(weights))
    for key, weight in enumerate(weights[:-1], 1):
        chances = Expr("if", (var("w"), num(key), num(weight, sum(weights)), chances), "=")
    point = {"#d": num(random.choice((1, 2, 3))), "#m": num(len(weights)), "#P": function([Variable("w")], chances)}
    for each in claim.declarations:
        ends = [(symbol, int(end.data.p) / int(end.data.q)) for _, symbol, end in each.range if end.op == "num"]
        values = [x for x in VALUES if all(compares(float(x), *end) for end in ends)]
        values = [x for x in values if each.kind != "integer" or x.denominator == 1]
        count = arity(claim, each)
        point[each.name] = function([Variable(f"p{i}") for i in range(count, 0, -1)], table(count, values))
    return point
