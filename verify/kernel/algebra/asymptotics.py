"""One-sided limits, by leading terms."""

from functools import reduce
from typing import NamedTuple

from flint import fmpq

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import is_evident
from verify.kernel.algebra.polynomial import (
    Exponent,
    Form,
    Monomial,
    atom,
    constant,
    read,
    scaled,
    times,
    to_rational,
    total,
    write,
)
from verify.kernel.algebra.signs import GT, LT, NE
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.record import CONTINUOUS, Region
from verify.kernel.functions.table import function_of
from verify.kernel.proof import Rejected
from verify.kernel.ranges.interval import WHOLE
from verify.kernel.term.core import ENDLESS, add, div, exp, mul, put, sub
from verify.kernel.term.expr import FORMS, INFINITY, ZERO, Expr, apply, num, var

MAX_DERIVATIVES = 5
MAX_TERMS = 60
# Stands for "any order": what is o(t^n) for every n is o(t^_FLAT).
_FLAT = 10**6


class Leading(NamedTuple):
    """(lead + o(1)) * t^order * ln(1/t)^logs, as t falls to 0. The lead may be zero."""

    lead: Form
    order: Exponent = 0
    logs: Exponent = 0

    @property
    def smallness(self) -> tuple[Exponent, Exponent]:
        return self.order, -self.logs

    def limit(self) -> Form | None:
        return {} if self.smallness > (0, 0) else self.lead if self.smallness == (0, 0) else None


def limit(scope: Context, expr: Expr, name: str, end: Expr | None, side: int) -> Expr:
    """The finite limit as the variable nears `end` from above (side 1) or below (side -1).

    With no `end` it goes to -side * infinity. No hypothesis may mention the variable; expr is smooth on the way.
    """
    t = var(name)
    inner = scope.assume(t, GT)
    approach = div(num(-side), t) if end is None else add(end, mul(num(side), t))
    found = _Expansion(inner, name).of_form(inner.form(put(expr, name, approach)), MAX_DERIVATIVES).limit()
    if found is None:
        raise Rejected("no finite limit was found")
    return write(found)


class _Expansion:
    def __init__(self, scope: Context, name: str) -> None:
        self.scope, self.name = scope, name

    def of_form(self, form: Form, fuel: int) -> Leading:
        """The largest terms decide. If they cancel, form / t^order tends to 0, and L'Hopital's rule applies to it."""
        if not form:
            return Leading({}, _FLAT)
        terms = [(self._of_monomial(monomial, fuel), coefficient) for monomial, coefficient in form.items()]
        order, negated_logs = largest = min(growth.smallness for growth, _ in terms)
        lead = total(scaled(growth.lead, c) for growth, c in terms if growth.smallness == largest)
        found = Leading(normal.cancelled(self.scope, lead), order, -negated_logs)
        if found.lead or found.logs or not fuel or order > _FLAT // 100 or len(form) > MAX_TERMS:
            return found
        try:
            vanishing = write(times(form, normal.power(self.scope, atom(var(self.name)), -order)))
            slope = self.of_form(self.scope.form(derivative(vanishing, self.name)), fuel - 1)
        except Rejected:
            return found
        gain = slope.order + 1
        return Leading(scaled(slope.lead, 1 / to_rational(gain)), order + gain, slope.logs) if gain > 0 else found

    def _of_monomial(self, monomial: Monomial, fuel: int) -> Leading:
        factors, exponents = [], []
        for base, count in monomial:
            if self.name not in base.free:
                factors.append(Leading({((base, count),): fmpq(1)}))
            elif base.op == "exp":
                exponents.append(scaled(read(base.args[0]), to_rational(count)))
            else:
                lead, order, logs = self._of_atom(base, fuel)
                if count < 0 and not self.scope.has(lead, NE):
                    raise Rejected("a leading term may vanish")
                factors.append(Leading(normal.power(self.scope, lead, count), order * count, logs * count))
        if exponents:
            factors.append(self._of_function(exp(var(self.name)), self.of_form(total(exponents), fuel)))
        lead = reduce(times, (factor.lead for factor in factors), constant(1))
        return Leading(lead, sum(factor.order for factor in factors), sum(factor.logs for factor in factors))

    def _of_atom(self, base: Expr, fuel: int) -> Leading:
        if base.op == "var":
            return Leading(constant(1), 1)
        if base.op in ("add", "mul"):
            return self.of_form(read(base), fuel)
        if base.op == "integral":
            return self._of_integral(base, fuel)
        if base.op in FORMS or any(self.name in argument.free for argument in base.args[:-1]):
            raise Rejected(f"no limit is known for {base.op}")
        inner = self.of_form(read(base.args[-1]), fuel)
        if base.op in ("sin", "atan", "asin", "LambertW") and inner.smallness > (0, 0):
            return inner
        found = self._of_function(base, inner)
        if base.op == "ln" and found == Leading({}):
            return self.of_form(total((read(base.args[0]), constant(-1))), fuel)
        return found

    def _of_integral(self, base: Expr, fuel: int) -> Leading:
        """An integral of a fixed function tends to 0 as its moving limit nears its fixed one."""
        moving = [place for place, part in enumerate(base.args) if self.name in part.free]
        if moving in ([1], [2]):
            fixed, end = base.args[3 - moving[0]], base.args[moving[0]]
            if fixed not in ENDLESS:
                if self.of_form(self.scope.form(sub(end, fixed)), fuel).limit() == {}:
                    return Leading({})
            else:
                growth = self.of_form(read(end), fuel)
                if growth.limit() is None and self.scope.sign(growth.lead) == (GT if fixed is INFINITY else LT):
                    return Leading({})
        raise Rejected("no limit is known for this integral")

    def _of_function(self, node: Expr, inner: Leading) -> Leading:
        """The node's function, with `inner` for its last argument."""
        function, value, sign = function_of(node), inner.limit(), self.scope.sign(inner.lead)
        if node.op == "ln" and sign == GT and inner.smallness != (0, 0):
            return Leading(constant(-to_rational(inner.order)), 0, 1)
        if value is not None:
            there = apply(node.op, *node.args[:-1], write(value))
            regions = function.domain(*there.args)
            if any(self._is_continuous(region, len(node.args) - 1) for region in regions):
                return Leading(self.scope.form(there))
        elif sign in (LT, GT) and (end := function.limits[sign == GT]) is not None:
            if end is not ZERO:
                return Leading(self.scope.form(end))
            # O(exp(-|u|/2)) beats every power of t, or at least of ln(1/t).
            return Leading({}, _FLAT) if inner.smallness < (0, -1) else Leading({}, 0, -_FLAT)
        elif function.range(*[WHOLE] * function.arity).is_bounded():
            return Leading({}, 0, 1)
        raise Rejected(f"no limit is known for {node.op} here")

    def _is_continuous(self, region: Region, place: int) -> bool:
        is_met = all(is_evident(self.scope, condition) for condition in region.conditions)
        return is_met and region.regularity >= CONTINUOUS and place not in region.held
