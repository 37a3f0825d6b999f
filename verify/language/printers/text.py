"""Trees to text. What the parser made prints as text that reads back to the same tree."""

from __future__ import annotations

from collections.abc import Iterable

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import BINDERS, TWO, Expr, is_number, var
from verify.kernel.term.sorts import PREDICATES
from verify.language.names import NAMES
from verify.language.printers.printer import Printable, Printer, names_in_use, settings, written_arguments
from verify.language.printers.surface import decimal_parts
from verify.language.sets import over_set

# How tightly an operator holds its operands.
_SUM, _PRODUCT, _SIGNED, _POWER, _FACTORIAL, _ATOM = range(6)
_LEVELS = {"add": _SUM, "sub": _SUM, "mul": _PRODUCT, "div": _PRODUCT}
_LEVELS |= {"neg": _SIGNED, "pow": _POWER, "factorial": _FACTORIAL}
_INFIX = {"add": " + ", "sub": " - ", "mul": "*", "div": "/"}
# For a claim that has taken all the names of a constant or a function for itself.
_WITHOUT_NAME = {
    "e": "exp(1)",
    "pi": "(4*atan(1))",
    "EulerGamma": "(-polygamma(0, 1))",
    "abs": "|%s|",
    "sqrt": "(√(%s))",
}
_NAMES = {**NAMES, "e": ("e", "E"), "pi": ("pi",), "oo": ("oo",)}
_FORMS = {
    "for": " for %s",
    "for some": " for some %s > 0",
    "for all": " for all %s",
    "given": " given %s",
    "next variable": ", ",
    "next chain": ", ",
    "among others": "(%s)",
    "connective": " %s ",
    "kind": "%s %s",
    "in set": "%s in %s",
    "in space": "%s in R^%s",
    "size": "(%s)",
    "in interval": "%s in %s%s, %s%s",
    **{op: f"{op}(%s)" for op in (*PREDICATES, "finite", "inner")},
    **dict.fromkeys(("mean", "expect"), "Expect(%s)"),
    "variance": "Var(%s)",
    "probability": "Prob(%s)",
    "indicator": "Indicator(%s)",
    "supremum": "sup(%s)",
    "factorises": "independent(%s)",
}


def to_text(item: Printable, variables: Iterable[str] = (), *, fractions: bool = False) -> str:
    """`variables` are other names declared where the text will stand. With `fractions`, 0.5 prints as 1/2."""
    return _TextPrinter(names_in_use(item).union(variables), fractions).print(item)


def _level(expr: Expr) -> int:
    return _LEVELS.get(expr.op, _ATOM)


def _starts_with_minus(expr: Expr) -> bool:
    while expr.op in _INFIX and _level(expr.args[0]) >= _level(expr):
        expr = expr.args[0]
    return expr.op == "neg"


class _TextPrinter(Printer):
    forms = _FORMS

    def name(self, name: str) -> str:
        return name

    def bracket(self, shown: str) -> str:
        return f"({shown})"

    def unbounded(self, declared: Declaration, words: str) -> str:
        is_plain = is_number(declared.kind) and declared.role == "any"
        return f"{declared.name} {declared.kind}" if is_plain else f"{words} {declared.name}"

    def show(self, expr: Expr, at_least: int = _SUM) -> str:
        op, args, level = expr.op, expr.args, _level(expr)
        if level < at_least:
            return f"({self.show(expr)})"
        match op:
            case "var":
                return str(expr.data)
            case "num":
                mantissa, exponent = decimal_parts(expr.data)
                return f"{mantissa}e{exponent}" if exponent else mantissa
            case "add" | "sub" | "mul" | "div":
                # Long core sums unfold to deep left-nested trees, so the spine is walked, not recursed into.
                tail = []
                while _level(expr) == level:
                    sign, (expr, right) = _INFIX[expr.op], expr.args
                    tail.append(sign + self.show(right, _ATOM if _starts_with_minus(right) else level + 1))
                return self.show(expr, level) + "".join(reversed(tail))
            case "neg":
                return "-" + self.show(args[0], _POWER)
            case "pow":
                return f"{self.show(args[0], _ATOM)}^{self.show(args[1], _ATOM)}"
            case "factorial":
                return self.show(args[0], _ATOM) + "!"
            case "if":
                first, second, then, otherwise = map(self.show, args)
                return f"Piecewise(({then}, {first} {expr.data} {second}), ({otherwise}, True))"
            case "call":
                written = expr.data.written
                changed = ", ".join([f"{name} = {self.show(value)}" for name, value in settings(expr, range(written))])
                return self.applied(expr.data.name, args[:written]) + (changed and f"[{changed}]")
            case "norm":
                return self.applied("norm", args[:1] if args[1] is TWO else args)
            case "transposed":
                return f"transpose({self.show(Expr('mapped', args))})"
            case "mapped" | "coordinate" | "image":
                head, operand = args[::-2] if op == "image" else args
                if head.op != "symbol" or (op == "coordinate" and head.args):
                    return self.applied(self.show(head, _ATOM), [operand])
                return self.applied(head.data.name, [*written_arguments(head), operand])
        if shown := self.shared(expr):
            return shown
        if op in BINDERS:
            return self._binder(expr)
        name = next((name for name in _NAMES[op] if name not in self.names), None)
        if name is None and op in _WITHOUT_NAME:
            return _WITHOUT_NAME[op] % tuple(map(self.show, args))
        return self.applied(name or op, args)

    def _binder(self, expr: Expr) -> str:
        (name, kind), (body, *limits) = expr.data, expr.args
        where = self.listed(limits)
        if kind == "integer" and (found := over_set(name, *expr.args)):
            where, body = found
        shown = self.having(name).show(body)
        if expr.op == "derivative":
            return f"Derivative({shown}, {name if limits[0] is var(name) else f'{name} = {where}'})"
        index = f"{kind} {name}" if kind in ("even", "odd") else name
        return f"{expr.op.removesuffix('imum').capitalize()}({shown}, ({index}, {where}))"
