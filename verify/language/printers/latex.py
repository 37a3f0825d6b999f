"""Trees to LaTeX that needs only amsmath and amssymb. Brackets are dropped only where one reading remains."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verify.kernel.term.claim import Declaration, Relation
from verify.kernel.term.expr import TWO, Definition, Expr, var
from verify.kernel.term.sorts import PREDICATES
from verify.language.names import FUNCTION_LETTERS, NAMED_CONSTANTS
from verify.language.notation import GREEK, SPELLINGS, check_notation, fill, is_compound, is_loose
from verify.language.printers.statements import function_body, quantified, written_arguments
from verify.language.printers.surface import decimal_parts, surface
from verify.language.printers.text import Printable, chains, names_in_use, own_use
from verify.language.sets import as_declared, is_set, over_set

SYMBOLS = {"<": "<", "<=": r"\le", "=": "=", ">=": r"\ge", ">": ">", "!=": r"\neq"}

# How tightly a piece holds together. A big operator reaches over the factors to its right.
_LOOSE, _SUM, _PRODUCT, _SIGNED, _BIG, _FACTOR, _ATOM = range(7)
_POWERED = ("ln", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth")
_COMMANDS = {op: spelling.command for op, spelling in SPELLINGS.items() if spelling.command}
_BASES = {"log2": "2", "log10": "10"}
_FENCES = {
    "abs": (r"\left|", r"\right|"),
    "floor": (r"\left\lfloor ", r"\right\rfloor"),
    "ceil": (r"\left\lceil ", r"\right\rceil"),
    "sqrt": (r"\sqrt{", "}"),
}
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
    return " ".join(_pieces(item, variables, fractions))


def to_latex_lines(item: Printable, variables: Iterable[str] = (), width: int = 70) -> list[str]:
    """The same formula in lines of about `width` symbols, broken before relations and outermost + and -."""
    lines: list[str] = []
    for piece in _pieces(item, variables, False):
        if lines and _length(lines[-1] + piece) <= width:
            lines[-1] += " " + piece
        else:
            lines.append("{}" + piece if lines and piece[0] in "+-" else piece)
    return lines


def _length(latex: str) -> int:
    return len(re.sub(r"\\[a-zA-Z]+", "x", re.sub(r"\\(left|right|math\w+|operatorname)|[{}^_ ]", "", latex)))


def _pieces(item: Printable, variables: Iterable[str], fractions: bool) -> list[str]:
    printer = _Printer(names_in_use(item) | frozenset(variables), fractions)
    if isinstance(item, Expr):
        return printer.side(item)
    if isinstance(item, Definition):
        return printer.relations([Relation(own_use(item), "=", item.body)])
    if isinstance(item, Relation):
        return printer.relations([item])
    if isinstance(item, Declaration):
        return [printer.declaration(item)]
    pieces, item = printer.relations(item.relations), as_declared(item)
    if item.constant:
        pieces.append(rf"\quad\text{{for some }} {name_to_latex(item.constant)} > 0")
    if item.declarations:
        pieces.append(r"\quad\text{for } " + r",\ ".join(map(printer.declaration, item.declarations)))
    if item.hypotheses:
        pieces.append(r"\quad\text{given } " + " ".join(printer.relations(item.hypotheses)))
    return pieces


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
    if op in ("sum", "product", "integral", "derivative", "coefficient", "if", "maximum", "minimum"):
        return _BIG
    # Gamma(x)^2 has one reading, but ln(x)^2 has two.
    if op in _COMMANDS or op in (
        *_BASES,
        "mapped",
        "transposed",
        "coordinate",
        "mean",
        "expect",
        "probability",
        "log",
        "sech",
        "csch",
        "div",
        "pow",
        "factorial",
        "sqrt",
        "root",
    ):
        return _FACTOR
    return {"add": _SUM, "sub": _SUM, "mul": _PRODUCT, "neg": _SIGNED}.get(op, _ATOM)


def _would_capture(term: Expr, later: frozenset[str]) -> bool:
    """Whether a sum at the end of this term has an index that later terms use for something else."""
    while term.op in ("mul", "neg", "sum", "product", "maximum", "minimum"):
        if term.op not in ("mul", "neg") and term.data.name in later:
            return True
        term = term.args[term.op == "mul"]
    return False


def _settings(call: Expr) -> list[tuple[str, Expr]]:
    """The arguments that a definition's notation has no place for, unless they are just the variable itself."""
    definition = call.data
    return [
        (name, value)
        for index, (name, value) in enumerate(zip(definition.parameters, call.args), 1)
        if value not in (var(name), NAMED_CONSTANTS.get(name))
        and (index > definition.written or f"#{index}" not in (definition.latex or f"#{index}").replace(r"\#", ""))
    ]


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


class _Printer(NamedTuple):
    names: frozenset[str]
    fractions: bool

    def side(self, expr: Expr) -> list[str]:
        return self.terms(surface(expr, self.fractions))

    def relations(self, relations: Sequence[Relation]) -> list[str]:
        pieces: list[str] = []
        for run in chains(relations):
            if pieces:
                pieces[-1] += r",\quad"
            pieces += self.side(run[0].left)
            for link in () if run[0].is_statement else run:
                first, *rest = self.side(link.right)
                pieces += [f"{SYMBOLS[link.symbol]} {first}", *rest]
        return pieces

    def declaration(self, declaration: Declaration) -> str:
        name, kind, lower, upper, lower_open, upper_open, role, dimension = declaration
        words = " ".join(word for word in (role, kind) if word not in ("any", "real"))
        words = "set" if is_set(name, self.names) else words
        prefix = words and rf"\text{{{words} }} "
        if dimension is not None:
            return rf"{prefix}{name_to_latex(name)} \in \mathbb{{R}}^{{{self.show(dimension)}}}"
        if lower is not None and upper is not None:
            ends = ", ".join(" ".join(self.side(end)) for end in (lower, upper))
            return rf"{prefix}{name_to_latex(name)} \in \left{'[('[lower_open]}{ends}\right{'])'[upper_open]}"
        if declaration.range:
            return prefix + " ".join(self.relations(declaration.range))
        return prefix + name_to_latex(name) if prefix else rf"{name_to_latex(name)} \in \mathbb{{R}}"

    def terms(self, expr: Expr) -> list[str]:
        tail, later = [], frozenset[str]()
        while expr.op in ("add", "sub"):
            term = self.unsigned(expr.args[1], _PRODUCT, _would_capture(expr.args[1], later))
            tail.append(f"{'+' if expr.op == 'add' else '-'} {term}")
            expr, later = expr.args[0], later | expr.args[1].free
        return [self.show(expr, _SUM if tail else _LOOSE, _would_capture(expr, later)), *reversed(tail)]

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
                return " ".join(self.terms(expr))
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
        if level == _BIG:
            return self.binder(expr)
        return self.function(op, [self.show(argument) for argument in args]) if op in SPELLINGS else self.sorted(expr)

    def sorted(self, expr: Expr) -> str:
        """Symbols, statements, and what is said of vectors and random variables."""
        op, args = expr.op, expr.args
        if op == "forall":
            declared, body = quantified(expr)
            inside = self._replace(names=self.names | {each[0] for each in declared})
            ranges = r",\ ".join(
                inside.declaration(each) if isinstance(each, Declaration) else r" \in ".join(map(name_to_latex, each))
                for each in declared
            )
            return inside.show(body) + (ranges and rf"\quad\text{{for all }} {ranges}")
        if op == "lambda":
            return name_to_latex(named) if isinstance(named := function_body(expr), str) else self.show(named)
        shown = [self.show(part) for part in (written_arguments(expr) if op == "symbol" else args)]
        match op:
            case "symbol":
                return name_to_latex(expr.data.name) + (_bracket(", ".join(shown)) if shown else "")
            case "is":
                return f" {SYMBOLS[expr.data]} ".join(shown)
            case "and" | "or" | "implies":
                parts = (text if part.op == "is" else _bracket(text) for part, text in zip(args, shown))
                return rf" \text{{ {op} }} ".join(parts)
            case "norm" | "supremum":
                order = r"\infty" if op == "supremum" else "" if args[1] is TWO else shown[1]
                return rf"\left\|{shown[0]}\right\|" + (order and f"_{{{order}}}")
            case "inner":
                return rf"\left\langle {shown[0]}, {shown[1]}\right\rangle"
            case "coordinate" if args[0].op == "symbol" and args[0].args:
                upper = ", ".join(map(self.show, args[0].args))
                return f"{{{name_to_latex(args[0].data.name)}}}^{{({upper})}}_{{{shown[1]}}}"
            case "coordinate":
                return f"{{{self.show(args[0], _ATOM)}}}_{{{shown[1]}}}"
            case "mapped" | "transposed" | "image":
                matrix, operand = args[::-2] if op == "image" else args
                indices = ", ".join(map(self.show, matrix.args))
                head = name_to_latex(matrix.data.name) if matrix.op == "symbol" else self.show(matrix, _ATOM)
                scripts = (f"_{{{indices}}}" if indices and matrix.op == "symbol" else "") + r"^{\top}" * (
                    op == "transposed"
                )
                return (f"{{{head}}}" if scripts and "_" in head else head) + scripts + _bracket(self.show(operand))
            case "mean" | "expect" | "probability" | "indicator":
                head = {"probability": r"\Pr", "indicator": r"\mathbf{1}"}.get(op, r"\mathbb{E}")
                return rf"{head}\left[{shown[0]}\right]"
        name = {"variance": "Var", "factorises": "independent", "finite": "finite"} | {
            each: each for each in PREDICATES
        }
        return rf"\operatorname{{{name[op]}}}" + _bracket(", ".join(shown))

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

    def function(self, op: str, arguments: list[str]) -> str:
        letter, name = SPELLINGS[op].letter, rf"\operatorname{{{_escape(op)}}}"
        if not arguments:
            return name
        first, last = arguments[0], _BASES.get(op, arguments[-1])
        if op in _FENCES:
            return first.join(_FENCES[op])
        if op == "root":
            return rf"\sqrt[{last if last.isalnum() else f'{{{last}}}'}]{{{first}}}"
        if op == "binomial":
            return rf"\binom{{{first}}}{{{last}}}"
        if op == "log" or op in _BASES:
            return rf"\log_{{{last}}}{_bracket(first)}"
        if op == "He":
            return rf"\mathrm{{He}}_{{{first}}}{_bracket(last)}"
        head = f"\\{letter}" if letter and letter not in self.names else _COMMANDS.get(op, name)
        return head + _bracket(", ".join(arguments))

    def call(self, expr: Expr) -> str:
        definition = expr.data
        written = expr.args[: definition.written]
        if definition.latex is not None:
            check_notation(definition.latex, definition.written)
            latex = fill(definition.latex, [(self.show(value), self.show(value, _ATOM)) for value in written])
        elif written:
            head = name_to_latex(definition.name)
            latex = head + _bracket(", ".join([self.show(value) for value in written]))
        else:
            latex = name_to_latex(definition.name)
        if changed := r",\,".join([f"{name_to_latex(name)}={self.show(value)}" for name, value in _settings(expr)]):
            return rf"\left.{_bracket(latex) if is_loose(latex) else latex}\right|_{{{changed}}}"
        return latex

    def cases(self, expr: Expr) -> str:
        rows = []
        while expr.op == "if":
            left, right, then = [self.show(argument) for argument in expr.args[:3]]
            rows.append(rf"{then} & \text{{if }} {left} {SYMBOLS[expr.data]} {right}")
            expr = expr.args[3]
        rows.append(rf"{self.show(expr)} & \text{{otherwise}}")
        # After \\, a leading [ would be read as a length.
        body = r" \\ ".join("{}" + row if row[0] == "[" else row for row in rows)
        return rf"\begin{{cases}}{body}\end{{cases}}"

    def binder(self, expr: Expr) -> str:
        (name, kind), (body, *limits) = expr.data, expr.args
        inside, index = self._replace(names=self.names | {name}), name_to_latex(name)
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
