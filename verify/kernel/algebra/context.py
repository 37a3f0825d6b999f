"""A context: variables and hypotheses, and what follows from them with no search.

Its domain is the set of points, of the variables' kinds, at which every hypothesis has a value with one of its allowed
signs. Whatever is said here of an expression holds at the points of the domain where that expression has a value. Each
answer depends on the context and the question alone, never on what was asked before.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import ctx, fmpq

from verify.kernel.algebra import normal, signs
from verify.kernel.algebra.linearity import has_symbol
from verify.kernel.algebra.polynomial import (
    Form,
    atom,
    minus,
    monomial_expr,
    rational_value,
    read,
    scaled,
    shifted,
    write,
)
from verify.kernel.algebra.rewriting import form_of, index_context
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, NONE, PLUS, TIMES, Signs, within
from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import enclose, range_key
from verify.kernel.ranges.interval import INF, NEG_INF, WHOLE, Interval, ceiling_of, floor_of
from verify.kernel.term.core import body_at, div, is_endless, is_whole, neg, sub
from verify.kernel.term.expr import BINDERS, MINUS_ONE, STATEMENTS, Expr, Kind, Variable, is_integer, nodes, var

RANGE_BITS = 96
_SETTLED = (NONE, LT, EQ, GT)


class Hypothesis(NamedTuple):
    expr: Expr
    signs: Signs


class Bound(NamedTuple):
    """name - end has one of these signs."""

    name: str
    end: Expr
    signs: Signs


@lru_cache(maxsize=1 << 12)
def context(variables: tuple[Variable, ...] = (), hypotheses: tuple[Hypothesis, ...] = ()) -> Context:
    return Context(variables, hypotheses)


def simplify(expr: Expr) -> Expr:
    """An equal expression, wherever this one has a value, with every variable taken to be real."""
    try:
        scope = context(tuple(Variable(name) for name in sorted(expr.free)))
        return write(normal.cancelled(scope, scope.form(expr)))
    except Rejected:
        return expr


@lru_cache(maxsize=1 << 12)
def _holds_sum(expr: Expr) -> bool:
    return expr.op in ("sum", "product", "maximum") or (expr.op not in STATEMENTS and any(map(_holds_sum, expr.args)))


def _side_of(end: Interval, allowed: Signs) -> Interval:
    """Holds each x for which x - end has one of these signs."""
    return Interval(end.lo if within(allowed, GE) else NEG_INF, end.hi if within(allowed, LE) else INF)


class Context:
    def __init__(self, variables: tuple[Variable, ...], hypotheses: tuple[Hypothesis, ...]) -> None:
        self.variables, self.hypotheses = variables, hypotheses
        self.kinds: dict[str, Kind] = dict(variables)
        self.forms: dict[Expr, Form] = {}
        self._signs: dict[Expr, Signs] = {}
        self._atom_signs: dict[Expr, Signs] = {}
        self._enclosures: dict[Expr, Interval] = {}

    def declare(self, name: str, kind: Kind) -> Context:
        if type(name) is not str or not name or name in self.kinds:
            raise Rejected(f"{name!r} is not a new name")
        return context((*self.variables, Variable(name, kind)), self.hypotheses)

    def assume(self, expr: Expr, allowed: Signs) -> Context:
        if (expr, allowed) in self.hypotheses:
            return self
        return context(self.variables, (*self.hypotheses, Hypothesis(expr, allowed)))

    def release(self, name: str, kind: Kind) -> Context:
        """Give the variable another kind, and drop the hypotheses that mention it."""
        variables = tuple(Variable(name, kind) if old.name == name else old for old in self.variables)
        return context(variables, tuple(h for h in self.hypotheses if name not in h.expr.free))

    def form(self, expr: Expr) -> Form:
        if (form := self.forms.get(expr)) is None:
            form = self.forms[expr] = form_of(self, expr)
        return form

    @cached_property
    def facts(self) -> tuple[tuple[Form, Signs], ...]:
        """Each hypothesis in normal form, given those before it.

        An integer moves in to its least size: n > 0 becomes n >= 1, or n >= 2 if n is even.
        """
        if not self.hypotheses:
            return ()
        earlier = context(self.variables, self.hypotheses[:-1])
        expr, allowed = self.hypotheses[-1]
        if self.variables and not any(self.variables[-1].name in each.expr.free for each in self.hypotheses):
            # What holds without a variable holds with it. Only the standard names of bound variables may change.
            form, allowed = context(self.variables[:-1], self.hypotheses).facts[-1]
            is_renamed = self.variables[-1].name.startswith("_") and any(each.op in BINDERS for each in nodes(expr))
            return (*earlier.facts, (context(self.variables).form(write(form)) if is_renamed else form, allowed))
        form = earlier.form(expr)
        if allowed in (LT, LE, GT, GE) and earlier.is_whole(form):
            least = 0 if allowed & EQ else 1
            if earlier.is_of_kind(form, "even" if least else "odd"):
                least += 1
            form, allowed = shifted(form, -least if allowed & GT else least), allowed | EQ
        return (*earlier.facts, (form, allowed))

    @cached_property
    def bounds(self) -> tuple[Bound, ...]:
        """The facts that are linear in a variable, with a constant coefficient, solved for it."""
        if not self.hypotheses:
            return ()
        found = list(context(self.variables, self.hypotheses[:-1]).bounds)
        form, allowed = self.facts[-1]
        for name in sorted(write(form).free):
            # form = slope * name + rest. Any other use of the variable stays in the slope, which is then no constant.
            rest = {m: c for m, c in form.items() if name not in monomial_expr(m).free}
            slope = {tuple(f for f in m if f != (var(name), 1)): c for m, c in form.items() if m not in rest}
            if not (divisor := write(slope)).free:
                with ctx.workprec(RANGE_BITS):
                    direction = signs.of_interval(enclose(divisor, {}))
                if direction in (LT, GT):
                    value = rational_value(slope)
                    end = div(neg(write(rest)), divisor) if value is None else write(scaled(rest, -1 / value))
                    found.append(Bound(name, end, TIMES[direction][allowed]))
        return tuple(found)

    def box_at(self, bits: int) -> dict[str, Interval] | None:
        """A box around the domain, or None if there is certainly no point in it."""
        box = dict.fromkeys(self.kinds, WHOLE)
        # An end that mentions other variables is read twice more, as their ranges narrow.
        moving = [bound for bound in self.bounds if bound.end.free]
        with ctx.workprec(bits):
            for name, end, allowed in (*self.bounds, *moving, *moving):
                lo, hi = _side_of(enclose(end, box), allowed).ends
                if is_integer(self.kinds[name]):
                    lo, hi = ceiling_of(lo), floor_of(hi)
                if lo > hi or (narrowed := box[name].meet(Interval(lo, hi))) is None:
                    return None
                box[name] = narrowed
        return box

    @cached_property
    def box(self) -> dict[str, Interval] | None:
        return self.box_at(RANGE_BITS)

    @cached_property
    def ranges(self) -> tuple[Bound, ...]:
        """The hypotheses that bound every value of a symbol, each under its `range_key`."""
        found = []
        for statement in (expr for expr, allowed in self.hypotheses if allowed == GT and expr.op == "forall"):
            bound = []
            while statement.op == "forall" and statement.data.kind in ("real", "outcome"):
                bound.append(var(statement.data.name))
                statement = statement.args[0]
            if statement.op == "is" and statement.args[0].op == "symbol":
                value, end = statement.args
                if value.args == tuple(dict.fromkeys(bound)) and end.free.isdisjoint(each.data for each in bound):
                    found.append(Bound(range_key(value), end, signs.OF_SYMBOL[statement.data]))
        return tuple(found)

    @cached_property
    def _box_with_symbols(self) -> dict[str, Interval] | None:
        if self.box is None or not self.ranges:
            return self.box
        box = dict(self.box)
        with ctx.workprec(RANGE_BITS):
            for key, end, allowed in self.ranges:
                side = _side_of(enclose(end, self.box), allowed)
                box[key] = box.get(key, WHOLE).meet(side) or side
        return box

    def range_of(self, expr: Expr) -> Interval:
        if expr in self._enclosures:
            return self._enclosures[expr]
        box = self._box_with_symbols
        with ctx.workprec(RANGE_BITS):
            return WHOLE if box is None else enclose(expr, box, self._enclosures)

    def sign(self, form: Form) -> Signs:
        """The signs that the form may have: by its terms' signs, by an enclosure, and from up to two facts."""
        if (value := rational_value(form)) is not None:
            return signs.of_number(value)
        expr = write(form)
        if expr not in self._signs:
            self._signs[expr] = self._with_fact(form, self._plain_sign(form), self._sign_of_rest)
        return self._signs[expr]

    def has(self, form: Form, allowed: Signs) -> bool:
        return within(self.sign(form), allowed)

    def has_as_written(self, expr: Expr, allowed: Signs) -> bool:
        """Whether an enclosure or a hypothesis shows the sign, with no algebra."""
        if self.box is None or within(signs.of_interval(self.range_of(expr)), allowed):
            return True
        return any(h.expr is expr and within(h.signs, allowed) for h in self.hypotheses)

    def _sign_of_rest(self, form: Form) -> Signs:
        found = self._plain_sign(form)
        return self._with_fact(form, found, self._plain_sign) if len(form) <= 3 else found

    def _with_fact(self, form: Form, found: Signs, sign_of: Callable[[Form], Signs]) -> Signs:
        """Narrow `found` by writing the form as a multiple of a fact plus a rest."""
        for fact, allowed in self.facts:
            for ratio in sorted({form[m] / fact[m] for m in fact if m and m in form}):
                if found in _SETTLED:
                    return found
                known = TIMES[signs.of_number(ratio)][allowed]
                if not within(found, known) or known & EQ:  # Otherwise the rest's sign could add nothing.
                    found &= PLUS[known][sign_of(minus(form, scaled(fact, ratio)))]
        return found

    def _enclosed_sign(self, form: Form) -> Signs:
        if (value := rational_value(form)) is not None:
            return signs.of_number(value)
        return signs.of_interval(self.range_of(write(form)))

    def _plain_sign(self, form: Form) -> Signs:
        found = EQ
        for monomial, coefficient in form.items():
            term = signs.of_number(coefficient)
            for base, exponent in monomial:
                term = TIMES[term][signs.of_power(self._atom_sign(base), exponent)]
            found = PLUS[found][term]
        if found not in _SETTLED and len(form) == 2 and () in form and sum(form.values()) == 0:
            found &= self._sign_of_growth(form)
        return found if found in _SETTLED else found & self._enclosed_sign(form)

    def _sign_of_growth(self, form: Form) -> Signs:
        """c exp(u)^p - c has the sign of c p u."""
        monomial = max(form, key=len)
        base, power = monomial[0]
        if len(monomial) > 1 or base.op != "exp":
            return ANY
        return TIMES[signs.of_number(form[monomial] * power.numerator)][self._plain_sign(read(base.args[0]))]

    def _atom_sign(self, base: Expr) -> Signs:
        function = FUNCTIONS.get(base.op)
        if function is not None and function.positive:
            return GT
        if base.op == "num":
            return signs.of_number(base.data)
        if base not in self._atom_signs:
            found = self._inner_sign(read(base)) if base.op in ("add", "mul") else self._inner_sign(atom(base), False)
            if base.op in ("var", "symbol"):
                key, bounds = (base.data, self.bounds) if base.op == "var" else (range_key(base), self.ranges)
                for _, end, gap in (bound for bound in bounds if bound.name == key):
                    found &= PLUS[gap][signs.of_interval(self.range_of(end))]
            elif base.op in ("sum", "maximum") and has_symbol(base):
                found &= self._sign_of_terms(base)
            elif function is not None and function.crossing is not None:
                root, way = function.crossing
                found &= TIMES[signs.of_number(way)][self._inner_sign(shifted(read(base.args[0]), -root))]
            elif base.op == "abs":
                found &= signs.of_power(self._inner_sign(read(base.args[0])), 2)
            self._atom_signs[base] = found
        return self._atom_signs[base]

    def _sign_of_terms(self, node: Expr) -> Signs:
        """A maximum has the sign of a term. A sum has that of several added up, and is 0 if it may be empty.

        Hypotheses about sums are left out, since using one would ask for the sign of its sum again.
        """
        plain = context(self.variables, tuple(h for h in self.hypotheses if not _holds_sum(h.expr)))
        name = unused_name(self, "_i", node)
        inner = index_context(plain, node, name)
        term = inner.sign(inner.form(body_at(node, var(name))))
        if node.op == "maximum":
            return term
        low, high = node.args[1:]
        is_filled = not is_endless(node) and node.data.kind == "integer" and plain.has(plain.form(sub(high, low)), GE)
        return term | PLUS[term][term] | (NONE if is_filled else EQ)

    def _inner_sign(self, form: Form, by_terms: bool = True) -> Signs:
        found = self._plain_sign(form) if by_terms else self._enclosed_sign(form)
        return self._with_fact(form, found, self._enclosed_sign)

    def is_whole(self, form: Form) -> bool:
        """Whether the form is certainly an integer. An even n is 2m, and an odd one 2m + 1."""
        offset = fmpq(0)
        for monomial, coefficient in form.items():
            if not all(power > 0 and power.denominator == 1 and self._whole_atom(base) for base, power in monomial):
                return False
            kinds = [self.kinds[base.data] if base.op == "var" else base.op for base, _ in monomial]
            if not monomial or (kinds == ["odd"] and (2 * coefficient).q == 1):
                offset += coefficient
                continue
            # Even variables and whole numbers may cancel a denominator. A few of their powers are enough to try.
            for (base, power), kind in zip(monomial, kinds):
                if kind in ("even", "num"):
                    coefficient *= (2 if kind == "even" else base.data) ** min(int(power), 8)
            if coefficient.q != 1:
                return False
        return bool(offset.q == 1)

    def is_of_kind(self, form: Form, kind: Kind) -> bool:
        if kind in ("even", "odd"):
            form = scaled(shifted(form, int(kind == "odd")), fmpq(1, 2))
        return self.is_whole(form) if is_integer(kind) else kind == "real"

    def _whole_atom(self, base: Expr) -> bool:
        if base.op == "var":
            return is_integer(self.kinds.get(base.data, "real"))
        if base.op in ("abs", "min", "max", "binomial"):
            return all(self.is_whole(read(argument)) for argument in base.args)
        if base.op == "pow":
            whole = self.is_whole(read(base.args[0])) and self.is_whole(read(base.args[1]))
            return base.args[0] is MINUS_ONE or (whole and self.has(read(base.args[1]), GE))
        if base.op == "exp":
            return self._whole_exponential(read(base.args[0]))
        return FUNCTIONS[base.op].integer if base.op in FUNCTIONS else is_whole(base)

    def _whole_exponential(self, exponent: Form) -> bool:
        """exp(loggamma(n)) and exp(m * ln(n)) are integers, for integers n > 0 and m >= 0."""
        ((monomial, coefficient),) = exponent.items()
        for base, power in monomial:
            if base.op in ("ln", "loggamma") and power == 1 and self.is_whole(read(base.args[0])):
                count = {tuple(factor for factor in monomial if factor[0] is not base): coefficient}
                if self.is_whole(count) and self.has(count, GE):
                    return True
        return False
