"""Trees to LaTeX that needs only amsmath and amssymb. Brackets are dropped only where one reading remains."""

from __future__ import annotations

import re
from collections.abc import Iterable

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import TWO, Expr, var
from verify.kernel.term.sorts import PREDICATES
from verify.language.names import FUNCTION_LETTERS, GREEK, SPELLINGS
from verify.language.notation import check_notation, fill, is_compound, is_loose
from verify.language.printers.printer import Printable, Printer, names_in_use, settings
from verify.language.printers.surface import decimal_parts
from verify.language.sets import over_set

# How tightly a piece holds together. A big operator reaches over the factors to its right.
_LOOSE, _SUM, _PRODUCT, _SIGNED, _BIG, _FACTOR, _ATOM = range(7)
_POWERED = ("ln", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth")
_COMMANDS = {op: spelling.command for op, spelling in SPELLINGS.items() if spelling.command}
_BASES = {"log2": "2", "log10": "10"}
_LEVELS = {
    # Gamma(x)^2 has one reading, but ln(x)^2 has two.
    **dict.fromkeys((*_COMMANDS, *_BASES, "log", "sech", "csch", "div", "pow", "factorial", "sqrt", "root"), _FACTOR),
    **dict.fromkeys(("mapped", "transposed", "coordinate", "mean", "expect", "probability"), _FACTOR),
    **dict.fromkeys(("sum", "product", "integral", "derivative", "coefficient", "if", "maximum", "minimum"), _BIG),
    **{"add": _SUM, "sub": _SUM, "mul": _PRODUCT, "neg": _SIGNED},
}
_FORMS = {
    **{"<=": r"\le", ">=": r"\ge", "!=": r"\neq"},
    "for": r" \quad\text{for } %s",
    "for some": r" \quad\text{for some } %s > 0",
    "for all": r"\quad\text{for all } %s",
    "given": r" \quad\text{given } %s",
    "next variable": r",\ ",
    "next chain": r",\quad ",
    "among others": "%s",
    "connective": r" \text{ %s } ",
    "kind": r"\text{%s } %s",
    "in set": r"%s \in %s",
    "in space": r"%s \in \mathbb{R}^{%s}",
    "size": "%s",
    "in interval": r"%s \in \left%s%s, %s\right%s",
    "abs": r"\left|%s\right|",
    "floor": r"\left\lfloor %s\right\rfloor",
    "ceil": r"\left\lceil %s\right\rceil",
    "sqrt": r"\sqrt{%s}",
    "inner": r"\left\langle %s\right\rangle",
    "supremum": r"\left\|%s\right\|_{\infty}",
    **dict.fromkeys(("mean", "expect"), r"\mathbb{E}\left[%s\right]"),
    "probability": r"\Pr\left[%s\right]",
    "indicator": r"\mathbf{1}\left[%s\right]",
}
_WORDS = {op: op for op in (*PREDICATES, "finite")} | {"variance": "Var", "factorises": "independent"}
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left|sqrt)|\^")
_PLAIN_PLACES = 30


def name_to_latex(name: str) -> str:
    """Different names never look the same: `x_1` has a subscript, and `x1` is a word."""
    if name[0] == "|":
        return rf"\left|{name_to_latex(name.strip('|'))}\right|"
    stem, _, subscript = name.partition("_")
    if _is_letter(stem) and name != "pi":
        letter = "\\" + stem if stem in GREEK else stem
        if name == stem:
            return letter
        if subscript.isascii() and subscript.isalnum():
            short = name_to_latex(subscript) if _is_letter(subscript) else rf"\mathrm{{{subscript}}}"
            return f"{letter}_{{{subscript if subscript.isdigit() else short}}}"
    return rf"\{'mathit' if name.isascii() else 'textit'}{{{_escape(name)}}}"


def _is_letter(name: str) -> bool:
    return name in GREEK or (len(name) == 1 and name.isascii() and name.isalpha())


def _escape(name: str) -> str:
    return re.sub(r"\W", "?", name).replace("_", r"\_")


def to_latex(item: Printable, variables: Iterable[str] = (), *, fractions: bool = False) -> str:
    """Math-mode LaTeX. The options are those of `to_text`."""
    return _LatexPrinter(names_in_use(item).union(variables), fractions).print(item)


def _bracket(latex: str) -> str:
    return rf"\left({latex}\right)" if _TALL.search(latex) else f"({latex})"


def _level(expr: Expr) -> int:
    op = expr.op
    if op == "call" and (latex := expr.data.latex) is not None and is_loose(latex):
        return _LOOSE
    if op == "call":
        return _FACTOR if _settings(expr) or is_compound(expr.data.latex or "f") else _ATOM
    if op == "num":
        return _FACTOR if "{" in _number(expr) else _ATOM
    return _LEVELS.get(op, _ATOM)


def _would_capture(term: Expr, later: frozenset[str]) -> bool:
    """Whether a sum at the end of this term has an index that later terms use for something else."""
    while term.op in ("mul", "neg", "sum", "product", "maximum", "minimum"):
        if term.op not in ("mul", "neg") and term.data.name in later:
            return True
        term = term.args[term.op == "mul"]
    return False


def _settings(call: Expr) -> list[tuple[str, Expr]]:
    """The arguments that a definition's notation has no place for, unless they are just the variable itself."""
    written, latex = range(call.data.written), call.data.latex
    return settings(call, [at for at in written if f"#{at + 1}" in latex.replace(r"\#", "")] if latex else written)


def _number(expr: Expr) -> str:
    mantissa, exponent = decimal_parts(expr.data)
    if exponent < -_PLAIN_PLACES:
        return rf"{mantissa}\mathrm{{e}}{{{exponent}}}"
    return f"0.{'0' * (-exponent - 1)}{mantissa.replace('.', '')}" if exponent else mantissa


def _joint(left: Expr, left_latex: str, right_latex: str) -> str:
    """What stands between two factors: a dot wherever they could be read as one number, name or call."""
    if right_latex[0] in "0123456789[" or right_latex.startswith((r"\left[", r"\left.")):
        return r" \cdot "
    if right_latex.startswith(("(", r"\left(")):
        base = left.args[0] if left.op == "pow" else left
        if base.op == "var" and base.data.partition("_")[0] in FUNCTION_LETTERS:
            return r" \cdot "
        plain = left.op in ("num", "pow", "div", "sqrt", "root", "binomial", "add", "sub", "factorial")
        return " " if plain else r"\," if left.op in ("var", "pi", "e") else r" \cdot "
    if right_latex.startswith(r"\frac") and left.op in ("num", "div"):
        return r" \cdot "
    if any(r"\mathit" in latex or r"\textit" in latex for latex in (left_latex, right_latex)) and left.op != "num":
        return r" \cdot "
    return r"\," if left.op in ("factorial", "sqrt", "root", "call") else " "


class _LatexPrinter(Printer):
    forms = _FORMS
    name, bracket = staticmethod(name_to_latex), staticmethod(_bracket)

    def unbounded(self, declared: Declaration, words: str) -> str:
        name = name_to_latex(declared.name)
        return self.form("kind", words, name) if words else rf"{name} \in \mathbb{{R}}"

    def terms(self, expr: Expr) -> str:
        tail, later = [], frozenset[str]()
        while expr.op in ("add", "sub"):
            term = self.unsigned(expr.args[1], _PRODUCT, _would_capture(expr.args[1], later))
            tail.append(f"{'+' if expr.op == 'add' else '-'} {term}")
            expr, later = expr.args[0], later | expr.args[1].free
        return " ".join([self.show(expr, _SUM, _would_capture(expr, later)), *reversed(tail)])

    def unsigned(self, expr: Expr, at_least: int, followed: bool = False) -> str:
        latex = self.show(expr, at_least, followed)
        return _bracket(latex) if latex[0] == "-" else latex

    def show(self, expr: Expr, at_least: int = _LOOSE, followed: bool = False) -> str:
        """`followed`: a factor comes next, so nothing here may reach to the right."""
        level = _level(expr)
        if level < at_least or (followed and level == _BIG):
            return _bracket(self.show(expr))
        op, args = expr.op, expr.args
        match op:
            case "add" | "sub":
                return self.terms(expr)
            case "mul":
                return self.product(expr, followed)
            case "neg":
                return "-" + self.show(args[0], _BIG, followed)
            case "div":
                top, bottom = self.show(args[0]), self.show(args[1])
                # A quotient of the variable d by d x must not look like a derivative.
                is_like_derivative = re.match(r"d(\^|$)", top) and bottom.startswith("d ")
                return rf"\frac{{{top}}}{{{_bracket(bottom) if is_like_derivative else bottom}}}"
            case "pow":
                return self.power(*args)
            case "factorial":
                return self.show(args[0], _ATOM) + "!"
            case "num":
                return _number(expr)
            case "var":
                return name_to_latex(expr.data)
            case "e":
                return r"\mathrm{e}" if "e" in self.names else "e"
            case "pi" | "oo":
                return r"\pi" if op == "pi" else r"\infty"
            case "call":
                return self.call(expr)
            case "if":
                return self.cases(expr)
            case "ln" if not followed and args[0].op in ("var", "num") and _level(args[0]) == _ATOM:
                return rf"\ln {self.show(args[0])}"
            case "norm":
                return rf"\left\|{self.show(args[0])}\right\|" + (
                    "" if args[1] is TWO else f"_{{{self.show(args[1])}}}"
                )
            case "coordinate" if args[0].op == "symbol" and args[0].args:
                return f"{{{self.name(args[0].data.name)}}}^{{({self.listed(args[0].args)})}}_{{{self.show(args[1])}}}"
            case "coordinate":
                return f"{{{self.show(args[0], _ATOM)}}}_{{{self.show(args[1])}}}"
            case "mapped" | "transposed" | "image":
                return self.mapped(expr)
        return self.binder(expr) if level == _BIG else self.shared(expr) or self.function(op, args)

    def mapped(self, expr: Expr) -> str:
        matrix, operand = expr.args[::-2] if expr.op == "image" else expr.args
        head = self.name(matrix.data.name) if matrix.op == "symbol" else self.show(matrix, _ATOM)
        scripts = f"_{{{self.listed(matrix.args)}}}" if matrix.op == "symbol" and matrix.args else ""
        scripts += r"^{\top}" if expr.op == "transposed" else ""
        return self.applied((f"{{{head}}}" if scripts and "_" in head else head) + scripts, [operand])

    def product(self, expr: Expr, followed: bool) -> str:
        factors = []
        while expr.op == "mul":
            expr, right = expr.args
            factors.append((right, self.unsigned(right, _SIGNED, followed)))
            followed = True
        previous, latex = expr, self.show(expr, _PRODUCT, followed)
        pieces = [latex]
        for factor, latex in reversed(factors):
            while previous.op == "neg":
                previous = previous.args[0]
            pieces += [_joint(previous, pieces[-1], latex), latex]
            previous = factor
        return "".join(pieces)

    def power(self, base: Expr, exponent: Expr) -> str:
        if base.op in _POWERED and exponent.op == "num" and exponent.data.q == 1 and exponent.data > 1:
            return f"{_COMMANDS[base.op]}^{{{_number(exponent)}}}{_bracket(self.show(base.args[0]))}"
        if exponent.op == "div" and exponent.args[1].op in ("num", "var") and _level(exponent.args[1]) == _ATOM:
            top = self.show(exponent.args[0], _PRODUCT, followed=True)
            return f"{self.show(base, _ATOM)}^{{{top}/{self.show(exponent.args[1])}}}"
        return f"{self.show(base, _ATOM)}^{{{self.show(exponent)}}}"

    def function(self, op: str, args: tuple[Expr, ...]) -> str:
        if op == "root":
            order = self.show(args[1])
            return rf"\sqrt[{order if order.isalnum() else f'{{{order}}}'}]{{{self.show(args[0])}}}"
        if op == "binomial":
            return rf"\binom{{{self.show(args[0])}}}{{{self.show(args[1])}}}"
        if op == "log" or op in _BASES:
            return self.applied(rf"\log_{{{_BASES.get(op) or self.show(args[1])}}}", args[:1])
        if op == "He":
            return self.applied(rf"\mathrm{{He}}_{{{self.show(args[0])}}}", args[1:])
        if op not in _WORDS and (letter := SPELLINGS[op].letter) and letter not in self.names:
            return self.applied("\\" + letter, args)
        return self.applied(_COMMANDS.get(op) or rf"\operatorname{{{_escape(_WORDS.get(op, op))}}}", args)

    def call(self, expr: Expr) -> str:
        definition = expr.data
        written = expr.args[: definition.written]
        if definition.latex is None:
            latex = self.applied(name_to_latex(definition.name), written)
        else:
            check_notation(definition.latex, definition.written)
            latex = fill(definition.latex, [(self.show(value), self.show(value, _ATOM)) for value in written])
        if changed := r",\,".join([f"{name_to_latex(name)}={self.show(value)}" for name, value in _settings(expr)]):
            return rf"\left.{_bracket(latex) if is_loose(latex) else latex}\right|_{{{changed}}}"
        return latex

    def cases(self, expr: Expr) -> str:
        rows = []
        while expr.op == "if":
            left, right, then = [self.show(argument) for argument in expr.args[:3]]
            rows.append(rf"{then} & \text{{if }} {self.compared(left, expr.data, right)}")
            expr = expr.args[3]
        rows.append(rf"{self.show(expr)} & \text{{otherwise}}")
        # After \\, a leading [ would be read as a length.
        body = r" \\ ".join("{}" + row if row[0] == "[" else row for row in rows)
        return rf"\begin{{cases}}{body}\end{{cases}}"

    def binder(self, expr: Expr) -> str:
        (name, kind), (body, *limits) = expr.data, expr.args
        inside, index = self.having(name), name_to_latex(name)
        lower, upper = self.show(limits[0]), self.show(limits[-1]) if limits[1:] else ""
        if expr.op == "derivative":
            latex = rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{index}}}\left({inside.show(body)}\right)"
            return latex if limits[0] is var(name) else rf"\left.{latex}\right|_{{{index}={lower}}}"
        if expr.op == "coefficient":
            # Where z is a variable too, [z^n] would read as a factor.
            power = f"{index}^{{{lower}}}"
            head = rf"\operatorname{{coeff}}_{{{power}}}" if name in self.names else f"[{power}]"
            return rf"{head}\left({inside.show(body)}\right)"
        if expr.op == "integral":
            return rf"\int_{{{lower}}}^{{{upper}}} {inside.unsigned(body, _PRODUCT, True)}\,\mathrm{{d}}{index}"
        # A factor can be moved out of a sum but not out of a product, so a product's reach is always shown.
        head, reach = "prod" if expr.op == "product" else expr.op[:3], _PRODUCT if expr.op == "sum" else _BIG
        if kind == "integer" and (found := over_set(name, body, limits[0], limits[1])):
            return rf"\{head}_{{{index} \in {name_to_latex(found[0])}}} {inside.unsigned(found[1], reach)}"
        if expr.op in ("maximum", "minimum"):
            return rf"\{head}_{{{index} = {lower}, \dots, {upper}}} {inside.unsigned(body, reach)}"
        start = f"{index}={lower}"
        if kind != "integer":
            start = rf"\substack{{{start}\\{index}\text{{ {kind}}}}}"
        return rf"\{head}_{{{start}}}^{{{upper}}} {inside.unsigned(body, reach)}"
