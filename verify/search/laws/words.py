"""Core terms as their author would write them: with no hidden coordinate or outcome."""

from __future__ import annotations

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.signs import OF_SYMBOL, Signs
from verify.kernel.functions.claims import core_term
from verify.kernel.functions.coordinates import COORDINATE, DIMENSION, hidden_parameters
from verify.kernel.term.claim import Claim
from verify.kernel.term.core import body_at, mul
from verify.kernel.term.expr import BINDERS, ONE, TWO, ZERO, Expr, Variable, apply, fresh_name, var
from verify.kernel.term.statements import compare
from verify.language.printers.text import to_text
from verify.search.engine.binders import with_body
from verify.search.engine.shapes import factors, sides
from verify.search.laws.terms import symbols

LONGEST = 70
_PLAIN_NAMES = {COORDINATE.name: "k", DIMENSION.name: "d"}


class Words:
    def __init__(self, claim: Claim) -> None:
        self.kinds = {each.name: each.kind for each in claim.declarations}
        self.dimension = core_term(claim, var(DIMENSION.name))

    def term(self, expr: Expr, entry: str = "") -> str:
        """A vector is given by its entry at the index `entry`."""
        return to_text(self._written(expr, entry), fractions=True)

    def about(self, law: str, *exprs: Expr, entry: str = "") -> str:
        shown = " and ".join(self.term(expr, entry) for expr in exprs)
        return f"By {law} for {shown}" if len(shown) <= LONGEST else f"By {law}"

    def relation(self, scope: Context, expr: Expr, signs: Signs) -> str:
        if expr.op == "finite":
            return f"{self.term(expr.args[0])} is finite"
        left, right = sides(scope.form(expr))
        symbol = next((symbol for symbol, meant in OF_SYMBOL.items() if meant == signs), "compared with")
        return f"{self.term(left)} {symbol} {self.term(right)}"

    def _written(self, node: Expr, entry: str) -> Expr:
        op = node.op
        if op == "var":
            return var(fresh_name(_PLAIN_NAMES[node.data], set(self.kinds))) if node.data in _PLAIN_NAMES else node
        if op == "symbol":
            return self._symbol(node, entry)
        if op == "sum" and (pair := self._paired(node)):
            u, v = (self._written(part, node.data.name) for part in pair)
            return apply("pow", apply("norm", u, TWO), TWO) if u is v else apply("inner", u, v)
        if op in BINDERS and node.data.kind != "outcome" and not node.data.name[0].isalpha():
            name = fresh_name("j", node.free | self.kinds.keys())
            node = with_body(node, body_at(node, var(name)), name)
        args = tuple(self._written(argument, entry) for argument in node.args)
        if op == "if" and args[2:] in ((ONE, ZERO), (ZERO, ONE)):
            return apply("indicator", compare(args[0], node.data if args[2] is ONE else "!=", args[1]))
        if op == "expect":
            return apply("probability", args[0].args[0]) if args[0].op == "indicator" else apply("mean", args[0])
        if op == "pow" and args[0].op == "pow" and args[0].args[0].op == "norm" and mul(args[1], TWO) is ONE:
            return args[0].args[0]
        return apply("mapped", args[2], args[0]) if op == "image" else Expr(op, args, node.data)

    def _symbol(self, node: Expr, entry: str) -> Expr:
        kind = self.kinds.get(node.data.name, "function")
        count = len(node.args) - len(hidden_parameters(kind))
        args = tuple(self._written(argument, entry) for argument in node.args)
        plain = Expr("symbol", args[:count], Variable(node.data.name, kind))
        is_entry = "vector" in kind and node.args[count] is not var(entry)
        return apply("coordinate", plain, args[count]) if is_entry else plain

    def _paired(self, node: Expr) -> tuple[Expr, Expr] | None:
        """The two vectors of an inner product."""
        body = node.args[0]
        parts = (body.args[0],) * 2 if body.op == "pow" and body.args[1] is TWO else factors(body)
        vectors = [each for each in symbols(body) if "vector" in self.kinds.get(each.data.name, "")]
        is_entry = any(var(node.data.name) in each.args[-2:] for each in vectors)
        is_whole = node.args[1:] == (ONE, self.dimension)
        is_pair = len(parts) == 2 and node.data.name in parts[0].free & parts[1].free
        return (parts[0], parts[1]) if is_pair and is_entry and is_whole else None
