"""Rigorous values of the interval's Hermite coefficients c_j: by Lemma 27's closed form, and by quadrature."""

from flint import acb, arb


def density(x: arb) -> arb:
    return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()


def coefficient_ball(j: int, theta: arb) -> arb:
    """c_j by the closed form."""
    root2 = arb(2).sqrt()
    if j == 0:
        return (theta / root2).erf()
    if j % 2:
        return arb(0)
    probabilists = (theta / root2).hermite_h(j - 1) / root2 ** (j - 1)
    return -2 * probabilists * density(theta) / arb.fac_ui(j).sqrt()


def even_squares(degree: int, theta: arb) -> list[arb]:
    """c_2^2, c_4^2, ... up to the degree, by the same closed form in one pass."""
    values = [arb(1), theta]  # He_j(theta) / sqrt(j!), by its recurrence
    for j in range(1, degree - 1):
        values.append((theta * values[j] - arb(j).sqrt() * values[j - 1]) / arb(j + 1).sqrt())
    scale = 4 * density(theta) ** 2
    return [scale * values[j - 1] * values[j - 1] / j for j in range(2, degree + 1, 2)]


def coefficient_by_quadrature(j: int, theta: arb) -> arb:
    """c_j from its definition. The integrand is entire, so Arb's error bound needs no care about branch cuts."""
    root2 = arb(2).sqrt()
    scale = root2**j * (2 * arb.pi() * arb.fac_ui(j)).sqrt()
    integral = acb.integral(lambda x, _: (x / root2).hermite_h(j) * (-x * x / 2).exp() / scale, -theta, theta)
    return arb(integral.real)
