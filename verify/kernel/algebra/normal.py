"""Exact algebra on forms: factors, powers, exp, ln and abs.

A law is applied only where the context shows its side condition; what no law reaches becomes an atom.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from flint import fmpq

from verify.kernel.algebra.polynomial import (
    MAX_EXPANDED_POWER,
    Exponent,
    Factors,
    Form,
    atom,
    constant,
    expanded,
    factored,
    monomial_expr,
    natural_power,
    ordered,
    power_expr,
    prime_factors,
    rational_value,
    read,
    scaled,
    shifted,
    times,
    to_exponent,
    to_rational,
    total,
    write,
)
from verify.kernel.algebra.scope import Scope
from verify.kernel.algebra.signs import GE, GT, LE, LT, NE, TIMES, Signs, of_number, of_power, within
from verify.kernel.proof import Rejected
from verify.kernel.term.core import exp, ln, mul
from verify.kernel.term.expr import MINUS_ONE, E, Expr, apply, num


def leads_negative(form: Form) -> bool:
    return bool(form and form[ordered(form)[0]] < 0)


def opaque(op: str, *args: Form) -> Form:
    return atom(apply(op, *map(write, args)))


def factors_of(scope: Scope, form: Form) -> tuple[fmpq, Factors]:
    """The factored form, with each sum of known sign turned to be non-negative."""
    coefficient, factors = factored(form)
    turned = []
    for base, count in factors.items():
        if base.op == "add" and count.denominator == 1:
            opposite = write(scaled(read(base), -1))
            if factors.get(opposite, 0).denominator != 1 or scope.sign(read(base)) in (LT, LE):
                base, coefficient = opposite, coefficient * (-1 if count % 2 else 1)
        turned.append((base, count))
    return coefficient, _collected(turned)


def sign_by_factors(scope: Scope, form: Form) -> Signs:
    found = scope.sign(form)
    if found not in (LT, GT):
        coefficient, factors = factors_of(scope, form)
        each = (of_power(scope.sign(read(base)), count) for base, count in factors.items())
        found &= reduce(lambda left, right: TIMES[left][right], each, of_number(coefficient))
    return found


def factored_expr(scope: Scope, form: Form) -> Expr:
    coefficient, factors = factors_of(scope, form)
    return mul(num(coefficient), *(power_expr(base, count) for base, count in factors.items()))


def cancelled(scope: Scope, form: Form) -> Form:
    """The form in lowest terms."""
    if len(form) < 2 or not any(base.op == "add" and count < 0 for monomial in form for base, count in monomial):
        return form
    coefficient, factors = factors_of(scope, form)
    return scaled(expanded(factors), coefficient)


def _signed_parts(scope: Scope, form: Form, nonzero: bool) -> tuple[Factors, Form | None]:
    """Write the form as a product of powers of non-negative bases, times a rest of unknown sign (None if that is 1).

    With a rest, the bases are positive, so the rest has the form's sign. `nonzero` says that the form is not zero.
    """
    coefficient, factors = factors_of(scope, form)
    if coefficient == 0:
        return {}, {}
    positive = list(prime_factors(abs(coefficient)).items())
    touching: list[tuple[Expr, Exponent]] = []
    unknown: list[tuple[Expr, Exponent]] = []
    negative = coefficient < 0
    for base, count in factors.items():
        possible = scope.sign(read(base))
        if count.denominator == 1 and not within(possible, GE):
            if within(possible, LE):
                base, negative = write(scaled(read(base), -1)), negative ^ bool(count % 2)
            elif count % 2 == 0:
                base = apply("abs", base)
            else:
                unknown.append((base, count))
                continue
        (positive if nonzero or count < 0 or within(possible, NE) else touching).append((base, count))
    if not negative and not unknown:
        return _collected(positive + touching), None
    return _collected(positive), scaled(expanded(_collected(touching + unknown)), -1 if negative else 1)


def _collected(powers: Iterable[tuple[Expr, Exponent]]) -> Factors:
    factors: Factors = {}
    for base, count in powers:
        factors[base] = factors.get(base, 0) + count
    return {base: count for base, count in factors.items() if count}


def power(scope: Scope, form: Form, exponent: Exponent) -> Form:
    """(ab)^r = a^r b^r and (a^p)^r = a^(pr), for an integer r or for a, b >= 0."""
    if not form:
        if exponent < 0:
            raise Rejected("division by zero")
        return constant(int(exponent == 0))
    if exponent.denominator == 1:
        if 0 <= exponent <= (MAX_EXPANDED_POWER if len(form) > 1 else 2):
            return natural_power(form, int(exponent))
        coefficient, factors = factors_of(scope, form)
        if coefficient == 0:
            return power(scope, {}, exponent)
        factors = _collected((*factors.items(), *prime_factors(abs(coefficient)).items()))
        result = expanded({base: count * exponent for base, count in factors.items()})
        return scaled(result, -1 if coefficient < 0 and exponent % 2 else 1)
    known, rest = _signed_parts(scope, form, nonzero=exponent < 0)
    result = expanded({base: count * exponent for base, count in known.items()})
    if rest is None:
        return result
    if rational_value(rest) is not None:
        return power(scope, {}, exponent) if not rest else _no_value()
    base, count = write(rest), 1
    if base.op == "pow" and base.args[1].op == "num":
        # An odd power of one atom is not negative, so neither is the atom.
        base, count = base.args[0], int(base.args[1].data.p)
        if count % 2 == 0 or write(rest).args[1].data.q != 1:
            raise Rejected("a root that the normal form cannot take")
    return times(result, expanded({base: count * exponent}))


def _no_value() -> Form:
    raise Rejected("a root or logarithm of a negative number")


def general_power(scope: Scope, base: Form, exponent: Form) -> Form:
    """b^u = exp(u ln b) for b > 0, and (-1)^u (-b)^u for b < 0, where u must be an integer."""
    exponent = cancelled(scope, exponent)
    if (value := rational_value(exponent)) is not None:
        return power(scope, base, to_exponent(value))
    base = cancelled(scope, base)
    if within(sign := sign_by_factors(scope, base), GT):
        return exponential(scope, cancelled(scope, times(exponent, logarithm(scope, base))))
    if sign == LT:
        return times(alternating(scope, exponent), general_power(scope, scaled(base, -1), exponent))
    return {} if not base and scope.has(exponent, GT) else opaque("pow", base, exponent)


def alternating(scope: Scope, integer: Form) -> Form:
    """(-1)^n."""
    if scope.is_of_kind(integer, "even") or scope.is_of_kind(integer, "odd"):
        return constant(1 if scope.is_of_kind(integer, "even") else -1)
    if len(integer) > 1 and all(scope.is_whole({m: c}) for m, c in integer.items()):
        return reduce(times, (alternating(scope, {m: c}) for m, c in integer.items()))
    if len(integer) == 1 and scope.is_whole({(m := next(iter(integer))): fmpq(1)}) and integer[m].q == 1:
        return atom(apply("pow", MINUS_ONE, monomial_expr(m))) if integer[m].p % 2 else constant(1)
    # (-1)^n = (-1)^(-n) = -(-1)^(n - 1), so one representative serves them all.
    if leads_negative(integer):
        integer = scaled(integer, -1)
    whole = integer.get((), fmpq(0)).floor()
    return scaled(opaque("pow", constant(-1), shifted(integer, -fmpq(whole))), -1 if whole % 2 else 1)


def exponential(scope: Scope, form: Form) -> Form:
    """exp(a + b) = exp(a) exp(b), exp(ra) = exp(a)^r, exp(ln a) = a, and exp(W(x)) = x/W(x) for x != 0."""
    result = constant(1)
    for monomial, coefficient in form.items():
        inner, count = monomial_expr(monomial), to_exponent(coefficient)
        if inner.op == "ln":
            result = times(result, power(scope, read(inner.args[0]), count))
        elif inner.op == "LambertW" and scope.has(x := read(inner.args[0]), NE):
            result = times(result, power(scope, times(x, expanded({inner: -1})), count))
        else:
            result = times(result, expanded({exp(inner) if monomial else E: count}))
    return result


def logarithm(scope: Scope, form: Form) -> Form:
    """ln(ab) = ln a + ln b and ln(a^r) = r ln a for a, b > 0, ln(exp a) = a, and ln W(x) = ln x - W(x)."""
    known, rest = _signed_parts(scope, form, nonzero=True)
    if rest is not None and rational_value(rest) is not None:
        return _no_value()
    terms = [] if rest is None else [atom(ln(write(rest)))]
    for base, count in known.items():
        inner = constant(1) if base is E else read(base.args[0]) if base.op == "exp" else atom(ln(base))
        if base.op == "LambertW":
            inner = total((logarithm(scope, read(base.args[0])), scaled(atom(base), -1)))
        terms.append(scaled(inner, to_rational(count)))
    return total(terms)


def absolute(scope: Scope, form: Form) -> Form:
    """|ab| = |a| |b|."""
    if scope.has(form, GE) or scope.has(form, LE):
        return form if scope.has(form, GE) else scaled(form, -1)
    coefficient, factors = factors_of(scope, form)
    result = constant(abs(coefficient))
    for base, count in factors.items():
        possible = of_power(scope.sign(read(base)), count)
        if base.op == "pow" and base.args[0] is MINUS_ONE:
            continue
        if within(possible, GE) or within(possible, LE):
            result = times(result, scaled(expanded({base: count}), 1 if within(possible, GE) else -1))
        else:
            result = times(result, expanded({apply("abs", base): count}))
    return result
