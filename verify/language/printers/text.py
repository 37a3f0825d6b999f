"""Trees to text. What the parser made prints as text that reads back to the same tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import BINDERS, STATEMENTS, TWO, Definition, Expr, is_number, nodes, var
from verify.kernel.term.sorts import PREDICATES
from verify.language.names import NAMED_CONSTANTS, NAMES
from verify.language.printers.statements import function_body, quantified, written_arguments
from verify.language.printers.surface import decimal_parts, surface
from verify.language.sets import as_declared, is_set, over_set

Printable = Expr | Relation | Declaration | Claim | Definition

_SUM, _PRODUCT, _SIGNED, _POWER, _FACTORIAL, _ATOM = range(6)
_INFIX = {"add": (" + ", _SUM), "sub": (" - ", _SUM), "mul": ("*", _PRODUCT), "div": ("/", _PRODUCT)}

_OF_SORTS = {
    **{
        op: op
        for op in (*PREDICATES, "symbol", "lambda", "mapped", "transposed", "coordinate", "image", "norm", "inner")
    },
    **dict.fromkeys(("mean", "expect"), "Expect"),
    "variance": "Var",
    "probability": "Prob",
    "indicator": "Indicator",
    "supremum": "sup",
    "factorises": "independent",
}


def names_in_use(item: Printable) -> frozenset[str]:
    """The variables and definitions that hide a constant or a function of the same name."""
    if isinstance(item, Expr):
        return item.free | {node.data.name for node in nodes(item) if node.op == "call"}
    if isinstance(item, Definition):
        return names_in_use(item.body) | {item.name, *item.parameters}
    if isinstance(item, Relation):
        return names_in_use(item.left) | names_in_use(item.right)
    if isinstance(item, Declaration):
        return frozenset((item.name,)).union(*map(names_in_use, item.range))
    return frozenset[str]().union(
        *map(names_in_use, item.declarations), *map(names_in_use, item.hypotheses + item.relations)
    )


def chains(relations: Sequence[Relation]) -> list[list[Relation]]:
    """Relations in runs, each starting from the side at which the one before it ends."""
    runs: list[list[Relation]] = []
    for relation in relations:
        if runs and runs[-1][-1].right is relation.left and not runs[-1][-1].is_statement:
            runs[-1].append(relation)
        else:
            runs.append([relation])
    return runs


def own_use(definition: Definition) -> Expr:
    """A definition applied to its own parameters."""
    return Expr("call", tuple(map(var, definition.parameters)), definition)


def settings(call: Expr) -> list[tuple[str, Expr]]:
    """The unwritten parameters of a definition's use that are not simply the variable of that name."""
    pairs = list(zip(call.data.parameters, call.args))[call.data.written :]
    return [(name, value) for name, value in pairs if value not in (var(name), NAMED_CONSTANTS.get(name))]


def to_text(item: Printable, variables: Iterable[str] = (), *, fractions: bool = False) -> str:
    """`variables` are other names declared where the text will stand. With `fractions`, 0.5 prints as 1/2."""
    names = names_in_use(item) | frozenset(variables)

    def show(expr: Expr) -> str:
        return _text(surface(expr, fractions), names)

    def show_all(relations: Sequence[Relation]) -> str:
        return ", ".join(show_run(run, bool(relations[1:])) for run in chains(relations))

    def show_run(run: list[Relation], in_list: bool) -> str:
        if run[0].is_statement:
            return f"({show(run[0].left)})" if in_list and run[0].left.op == "forall" else show(run[0].left)
        return show(run[0].left) + "".join(f" {link.symbol} {show(link.right)}" for link in run)

    def declare(declaration: Declaration) -> str:
        return f"set {declaration.name}" if is_set(declaration.name, names) else _declaration(declaration, show)

    if isinstance(item, Expr):
        return show(item)
    if isinstance(item, Definition):
        return f"{show(own_use(item))} = {show(item.body)}"
    if isinstance(item, Relation):
        return show_all([item])
    if isinstance(item, Declaration):
        return declare(item)
    item = as_declared(item)
    domain = f" for {', '.join(map(declare, item.declarations))}" if item.declarations else ""
    some = f" for some {item.constant} > 0" if item.constant else ""
    given = f" given {show_all(item.hypotheses)}" if item.hypotheses else ""
    return show_all(item.relations) + some + domain + given


def _declaration(declaration: Declaration, show: Callable[[Expr], str]) -> str:
    name, kind, lower, upper, lower_open, upper_open, role, dimension = declaration
    subject = " ".join(word for word in (role, kind) if word not in ("any", "real")) + " " + name
    if dimension is not None:
        return f"{subject} in R^{show(dimension) if not dimension.args else f'({show(dimension)})'}".strip()
    if lower is not None and upper is not None:
        return f"{subject} in {'[('[lower_open]}{show(lower)}, {show(upper)}{'])'[upper_open]}".strip()
    bare = f"{name} {kind}" if is_number(kind) and role == "any" else subject
    return next((f"{subject} {end.symbol} {show(end.right)}" for end in declaration.range), bare).strip()


def _level(expr: Expr) -> int:
    if expr.op in _INFIX:
        return _INFIX[expr.op][1]
    return {"neg": _SIGNED, "pow": _POWER, "factorial": _FACTORIAL}.get(expr.op, _ATOM)


def _starts_with_minus(expr: Expr) -> bool:
    while expr.op in _INFIX and _level(expr.args[0]) >= _level(expr):
        expr = expr.args[0]
    return expr.op == "neg"


def _text(expr: Expr, names: frozenset[str], at_least: int = _SUM) -> str:
    if _level(expr) < at_least:
        return f"({_text(expr, names)})"
    op, args = expr.op, expr.args
    if op in _INFIX:
        symbol, level = _INFIX[op]
        # Long core sums unfold to deep left-nested trees, so the spine is walked, not recursed into.
        tail = []
        while expr.op in _INFIX and _level(expr) == level:
            symbol, (expr, right) = _INFIX[expr.op][0], expr.args
            tail.append(symbol + _text(right, names, _ATOM if _starts_with_minus(right) else level + 1))
        return _text(expr, names, level) + "".join(reversed(tail))
    if op == "neg":
        return "-" + _text(args[0], names, _POWER)
    if op == "pow":
        return f"{_text(args[0], names, _ATOM)}^{_text(args[1], names, _ATOM)}"
    if op == "factorial":
        return _text(args[0], names, _ATOM) + "!"
    if op in STATEMENTS or op in _OF_SORTS:
        return _sorted(expr, names)
    if not args and op != "call":
        return _leaf(expr, names)
    if op in BINDERS:
        return _binder(expr, names)
    if op == "if":
        first, second, then, otherwise = [_text(argument, names) for argument in args]
        return f"Piecewise(({then}, {first} {expr.data} {second}), ({otherwise}, True))"
    if op == "call":
        written = ", ".join([_text(argument, names) for argument in args[: expr.data.written]])
        changed = ", ".join([f"{name} = {_text(value, names)}" for name, value in settings(expr)])
        return f"{expr.data.name}{written and f'({written})'}{changed and f'[{changed}]'}"
    arguments = ", ".join([_text(argument, names) for argument in args])
    name = next((spelling for spelling in NAMES[op] if spelling not in names), None)
    if name is None and op in ("abs", "sqrt"):
        return f"|{arguments}|" if op == "abs" else f"(√({arguments}))"
    return f"{name or op}({arguments})"


def _sorted(expr: Expr, names: frozenset[str]) -> str:
    op, args = expr.op, expr.args

    def show(part: Expr) -> str:
        is_enclosed = op in ("and", "or", "implies") and part.op in ("and", "or", "implies", "forall")
        return f"({_text(part, names)})" if is_enclosed else _text(part, names)

    if op == "forall":
        declared, body = quantified(expr)
        inside = names | {each[0] for each in declared}
        ranges = ", ".join(
            _declaration(each, lambda end: _text(end, inside)) if isinstance(each, Declaration) else " in ".join(each)
            for each in declared
        )
        return _text(body, inside) + (ranges and f" for all {ranges}")
    if op in ("is", "and", "or", "implies"):
        return f" {expr.data or op} ".join(map(show, args))
    if op == "lambda":
        return named if isinstance(named := function_body(expr), str) else show(named)
    if op in ("symbol", "mapped", "coordinate", "image"):
        head = expr if op == "symbol" else args[2 if op == "image" else 0]
        operands = () if op == "symbol" else args[:1] if op == "image" else args[1:]
        if head.op != "symbol" or (op == "coordinate" and head.args):
            return f"{_text(head, names, _ATOM)}({show(operands[0])})"
        written = ", ".join(map(show, (*written_arguments(head), *operands)))
        return f"{head.data.name}({written})" if written else str(head.data.name)
    if op == "transposed":
        return f"transpose({show(Expr('mapped', args))})"
    return f"{_OF_SORTS.get(op, op)}({', '.join(map(show, args[:1] if op == 'norm' and args[1] is TWO else args))})"


def _leaf(expr: Expr, names: frozenset[str]) -> str:
    if expr.op == "num":
        mantissa, exponent = decimal_parts(expr.data)
        return f"{mantissa}e{exponent}" if exponent else mantissa
    if expr.op == "e":
        return next((name for name in ("e", "E") if name not in names), "exp(1)")
    if expr.op == "pi" and "pi" in names:
        return "(4*atan(1))"
    if expr.op == "EulerGamma" and expr.op in names:
        return "(-polygamma(0, 1))"
    return str(expr.data) if expr.op == "var" else expr.op if expr.op in ("pi", "oo") else NAMES[expr.op][0]


def _binder(expr: Expr, names: frozenset[str]) -> str:
    name, kind = expr.data
    found = over_set(name, *expr.args) if kind == "integer" else None
    body = _text(found[1] if found else expr.args[0], names | {name})
    limits = found[0] if found else ", ".join([_text(argument, names) for argument in expr.args[1:]])
    if expr.op == "derivative":
        return f"Derivative({body}, {name if expr.args[1] is var(name) else f'{name} = {limits}'})"
    head = expr.op.removesuffix("imum").capitalize()
    return f"{head}({body}, ({f'{kind} ' if kind in ('even', 'odd') else ''}{name}, {limits}))"
