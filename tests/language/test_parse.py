import pytest
from flint import fmpq

from verify.errors import InputError
from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import ONE, ZERO, E, num, var
from verify.language.parse import parse_claim, parse_declarations, parse_definition, parse_expression


def read(text):
    return parse_expression(text, ("x", "y", "n", "theta", "theta_k"))


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("-x^2", "neg(pow(x, 2))"),
        ("2^3^2", "pow(2, pow(3, 2))"),
        ("2**-x*y", "mul(pow(2, neg(x)), y)"),
        ("-x/2*y", "mul(div(neg(x), 2), y)"),
        ("x - y - 1", "sub(sub(x, y), 1)"),
        ("n!^2 + 2^n!", "add(pow(factorial(n), 2), pow(2, factorial(n)))"),
        ("x/x", "div(x, x)"),
        ("log(x) + log(x, 2) + Abs(E)", "add(add(ln(x), log(x, 2)), abs(e))"),
        ("||x| - |y||", "abs(sub(abs(x), abs(y)))"),
        ("Sum(l, (odd l, 1, oo))", "sum[l](l, 1, oo)"),
        ("Sum(i*j, (i, 0, j), (j, 0, n))", "sum[j](sum[i](mul(i, j), 0, j), 0, n)"),
        ("Integral(x, (x, -oo, x))", "integral[x](x, neg(oo), x)"),
        ("Derivative(x^3, (x, 2))", "derivative[x](derivative[x](pow(x, 3), x), x)"),
        ("Derivative(t^3, t = 2)", "derivative[t](pow(t, 3), 2)"),
        ("Piecewise((1, 0 < x <= y), (2, True))", "if[<](0, x, if[<=](x, y, 1, 2), 2)"),
    ],
)
def test_reads(text, tree):
    assert repr(read(text)) == tree


def test_decimals_are_exact():
    assert read("0.996") is num(249, 250)
    assert read("1e-300") is num(fmpq(1, 10**300))
    assert read("007.50E+1") is num(75)
    assert read("1" + "0" * 5000) is num(10**5000)


@pytest.mark.parametrize(
    ("pasted", "clean"),
    [
        ("θ² − 2·π ≤ x⁻¹", "theta^2 - 2*pi <= x^-1"),
        ("θₖ\u00a0×\u2009y\u200b ⩾ √x ÷ 1e−3", "theta_k*y >= sqrt(x)/1e-3"),
        ("Sum(𝑥, (i, 0, ∞)) ≥ 𝜃", "Sum(x, (i, 0, oo)) >= theta"),
    ],
)
def test_pasted_signs(pasted, clean):
    names = ("x", "y", "theta", "theta_k")
    ranges = [f"{name} real" for name in names]
    assert parse_claim(pasted, ranges) == parse_claim(clean, ranges)


def test_a_declared_name_is_a_variable():
    (relation,) = parse_claim("e + pi + gamma + lambda > E", ["e, pi, gamma, lambda > 0"]).relations
    assert relation.left.free == {"e", "pi", "gamma", "lambda"}
    assert relation.right is E


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x in (0, 1]", [Declaration("x", "real", ZERO, ONE, True, False)]),
        ("0 < x <= 1", [Declaration("x", "real", ZERO, ONE, True, False)]),
        ("1 >= x > 0", [Declaration("x", "real", ZERO, ONE, True, False)]),
        ("x ∈ (−∞, ∞)", [Declaration("x")]),
        ("e < x", [Declaration("x", "real", E, None, True)]),
        ("integer n in [1, oo), x real", [Declaration("n", "integer", ONE), Declaration("x")]),
        ("integer n, odd l < n", [Declaration("n", "integer"), Declaration("l", "odd", None, var("n"), False, True)]),
        ("x, y >= 0", [Declaration("x", "real", ZERO), Declaration("y", "real", ZERO)]),
        ("x >= 0, x <= y", [Declaration("x", "real", ZERO), Declaration("y", "real", var("x"))]),
    ],
)
def test_declarations(text, expected):
    assert list(parse_declarations(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x > 0, x < 1", "declared twice"),
        ("x < y, y > 0", "only earlier variables"),
        ("x in [0, x]", "only earlier variables"),
        ("x < e, e > 0", "only earlier variables"),
        ("integer n, m >= 1", "is `m` also integer"),
        ("0 < x, y < 1", "cover both"),
        ("0 < x > 1", "two lower ends"),
        ("x in [oo, 1]", "cannot start at oo"),
        ("x in 3", "expected an interval"),
        ("2*x > 0", "expected a declaration"),
    ],
)
def test_bad_declarations(text, message):
    with pytest.raises(InputError, match=message):
        parse_declarations(text)


@pytest.mark.parametrize(
    ("text", "message", "line", "column"),
    [
        ("thetta > 0", "did you mean `theta`", 1, 1),
        ("1 <\n  sqr(x)", "did you mean `sqrt`", 2, 3),
        ("θ ≤ binomial(x)", "takes 2 arguments, not 1", 1, 5),
        ("2x > 0", "write products with", 1, 2),
        ("(x)(x) > 0", "write products with", 1, 4),
        ("x(1 + x) > 0", "declared as a variable", 1, 1),
        ("gamma(x) > 0", "Gamma", 1, 1),
        ("x < oo", "can only end", 1, 5),
        ("Sum(x, (i, 0, oo + 1)) > 0", "can only end", 1, 15),
        ("Sum(x, (i, 0, i)) > 0", "not declared", 1, 15),
        ("x!! > 0", "ambiguous", 1, 3),
        ("x == 1", "not `==`", 1, 3),
        ("x!=1", "with a space", 1, 2),
        ("x²^3 > 0", "unexpected", 1, 3),
        ("x > 1,000", "expected a relation", 1, 7),
        ("(x] > 0", "expected", 1, 1),
        ("ln(x > 0", "never closed", 1, 3),
        ("x >", "ends too early", 1, 4),
        ("", "missing", 1, 1),
        ("Piecewise((1, x > 0), (2, x < 0)) > 0", "True", 1, 1),
        ("Derivative(x, (x, theta)) > 0", "x = point", 1, 1),
        ("__import__('os') > 0", "unexpected character", 1, 1),
    ],
)
def test_errors_say_what_and_where(text, message, line, column):
    with pytest.raises(InputError, match=message) as caught:
        parse_claim(text, ["x, theta, gamma real"])
    assert (caught.value.line, caught.value.column) == (line, column)


@pytest.mark.parametrize(
    "text",
    [
        "(" * 2000 + "x" + ")" * 2000,
        "-" * 2000 + "x",
        "ln(" * 2000 + "x" + ")" * 2000,
        "Sum(" * 500 + "x" + ", (i, 0, 1))" * 500,
        "+".join("x" * 201),
        "1e999999999999",
        "9" * 30_000,
        "x" * 200_000,
    ],
    ids=lambda text: text[:8],
)
def test_limits(text):
    with pytest.raises(InputError, match=r"(more|longer) than"):
        read(text)


def test_definitions_cannot_unfold_without_bound():
    definitions = {"f": parse_definition("f", ["x"], "x*x")}
    with pytest.raises(InputError, match="more than"):
        for _ in range(40):
            definitions = {"f": parse_definition("f", ["x"], "f(x + 1) + f(x + 2)", {}, definitions)}
