"""Certificates as JSON data. Decoding checks shapes only, and need not be trusted: the kernel judges what it gives."""

import re
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, get_args

from flint import fmpq, fmpz

from verify.kernel.algebra.signs import Signs
from verify.kernel.judge.certificate import Certificate, CertificateKind
from verify.kernel.proof import Proof, Rejected, Sequent
from verify.kernel.term.claim import Claim, Declaration, Point, Relation
from verify.kernel.term.expr import BINDERS, SYMBOLS, Definition, Expr, Kind, Variable

FORMAT = 2
T = TypeVar("T")
_TABLES = ("nodes", "contexts", "steps")
SIGNS = ("none", "<", "=", "<=", ">", "!=", ">=", "any")


def encode(claim: Claim, certificate: Certificate) -> dict[str, Any]:
    """JSON data in which each expression, context and step is written once and named by its row in a table."""
    encoder = _Encoder()
    return {
        "format": FORMAT,
        "kind": certificate.kind,
        "claim": encoder.value(claim),
        "proof": None if certificate.proof is None else encoder.proof(certificate.proof),
        "point": encoder.point(certificate.point),
        "variable": certificate.variable,
        "threshold": encoder.value(certificate.threshold),
        "below": encoder.point(certificate.below),
        "points": [encoder.point(point) for point in certificate.points],
        "constant": encoder.value(certificate.constant),
        "meets": None if certificate.meets is None else encoder.proof(certificate.meets),
        **encoder.tables,
    }


def decode(data: Any) -> tuple[Claim, Certificate]:
    """The inverse of `encode`. Raises Rejected on anything else."""
    try:
        if data["format"] != FORMAT:
            raise Rejected(f"the certificate has format {data['format']}; this version reads format {FORMAT}")
        if set(data) != {"format", "claim", *_TABLES, *Certificate._fields}:
            raise ValueError("its fields are not a certificate's")
        decoder = _Decoder(*(data[table] for table in _TABLES))
        return decoder.claim(data["claim"]), Certificate(
            _one_of(data["kind"], get_args(CertificateKind)),
            None if data["proof"] is None else _row(decoder.steps, data["proof"]),
            None if data["point"] is None else decoder.point(data["point"]),
            _optional(data["variable"], str),
            _optional(decoder.value(data["threshold"]), Expr),
            None if data["below"] is None else decoder.point(data["below"]),
            tuple(map(decoder.point, data["points"])),
            _optional(decoder.value(data["constant"]), Expr),
            None if data["meets"] is None else _row(decoder.steps, data["meets"]),
        )
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise Rejected(f"the certificate is damaged: {error}") from None


class _Encoder:
    def __init__(self) -> None:
        self.tables: dict[str, list[Any]] = {table: [] for table in _TABLES}
        self._rows: dict[Hashable, int] = {}

    def _row(self, table: str, key: Hashable, write: Callable[[], Any]) -> int:
        if key not in self._rows:
            self.tables[table].append(write())
            self._rows[key] = len(self.tables[table]) - 1
        return self._rows[key]

    def node(self, expr: Expr) -> int:
        def write() -> list[Any]:
            data = str(expr.data) if expr.op == "num" else self.value(expr.data)
            return [expr.op, list(map(self.node, expr.args)), data]

        return self._row("nodes", expr, write)

    def value(self, value: Any) -> Any:
        if isinstance(value, Expr):
            return {"node": self.node(value)}
        if isinstance(value, Signs):
            return {"signs": SIGNS[value]}
        if isinstance(value, tuple):
            return [self.value(part) for part in value]
        if type(value) is int and abs(value) >= 2**53:
            return {"integer": str(fmpz(value))}
        if value is None or type(value) in (str, int, bool):
            return value
        raise TypeError(f"a certificate cannot hold a {type(value).__name__}")

    def goal(self, goal: Sequent) -> list[Any]:
        def write() -> list[Any]:
            return [self.value(goal.variables), [[self.node(e), SIGNS[signs]] for e, signs in goal.hypotheses]]

        row = self._row("contexts", (goal.variables, goal.hypotheses), write)
        return [row, self.node(goal.expr), "converges" if goal.converges else SIGNS[goal.signs]]

    def proof(self, step: Proof) -> int:
        def write() -> list[Any]:
            goal = step.goal and self.goal(step.goal)
            return [goal, step.rule, self.value(step.arguments), list(map(self.proof, step.premises))]

        return self._row("steps", id(step), write)

    def point(self, point: Point | None) -> dict[str, int] | None:
        return None if point is None else {name: self.node(point[name]) for name in sorted(point)}


class _Decoder:
    """A row may name only earlier rows, so no table holds a circle."""

    def __init__(self, nodes: list[Any], contexts: list[Any], steps: list[Any]) -> None:
        self.nodes: list[Expr] = []
        self.steps: list[Proof] = []
        for op, rows, data in nodes:
            arguments = tuple(_row(self.nodes, row) for row in rows)
            self.nodes.append(Expr(_typed(op, str), arguments, self._label(op, self.value(data))))
        self._contexts = [
            (tuple(map(_variable, variables)), tuple((_row(self.nodes, row), _signs(s)) for row, s in hypotheses))
            for variables, hypotheses in contexts
        ]
        for goal, rule, values, rows in steps:
            premises = tuple(_row(self.steps, row) for row in rows)
            sequent = None if goal is None else self._goal(*goal)
            self.steps.append(Proof(_typed(rule, str), _typed(self.value(values), tuple), premises, sequent))

    def _goal(self, context: Any, node: Any, symbol: Any) -> Sequent:
        signs = Signs.ANY if symbol == "converges" else _signs(symbol)
        return Sequent(*_row(self._contexts, context), _row(self.nodes, node), signs, symbol == "converges")

    def _label(self, op: str, data: Any) -> Any:
        if op == "num":
            if not re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", data):
                raise ValueError("a number is not a fraction")
            return fmpq(*map(fmpz, data.split("/")))
        if op in BINDERS or op == "symbol":
            return _variable(data)
        if op == "call":
            name, parameters, written, body, latex = data
            names = tuple(_typed(parameter, str) for parameter in _typed(parameters, tuple))
            written = _one_of(_typed(written, int), tuple(range(len(names) + 1)))
            return Definition(_typed(name, str), names, written, _typed(body, Expr), _optional(latex, str))
        return data

    def value(self, data: Any) -> Any:
        if type(data) is list:
            return tuple(map(self.value, data))
        if type(data) is dict and set(data) == {"node"}:
            return _row(self.nodes, data["node"])
        if type(data) is dict and set(data) == {"signs"}:
            return _signs(data["signs"])
        if type(data) is dict and set(data) == {"integer"}:
            return int(fmpz(data["integer"]))
        if data is None or type(data) in (str, int, bool):
            return data
        raise TypeError(f"unexpected {type(data).__name__}")

    def point(self, data: Any) -> Point:
        return {name: _row(self.nodes, row) for name, row in _typed(data, dict).items()}

    def claim(self, data: Any) -> Claim:
        declarations, hypotheses, relations, large, constant, is_core = self.value(data)
        return Claim(
            tuple(_declaration(*fields) for fields in declarations),
            tuple(_relation(*fields) for fields in hypotheses),
            tuple(_relation(*fields) for fields in relations),
            _optional(large, str),
            _optional(constant, str),
            _typed(is_core, bool),
        )


def _signs(symbol: Any) -> Signs:
    return Signs(SIGNS.index(symbol))


def _variable(data: Any) -> Variable:
    name, kind = data
    return Variable(_typed(name, str), _one_of(kind, get_args(Kind)))


def _declaration(name: Any, kind: Any, *rest: Any) -> Declaration:
    lower, upper, lower_open, upper_open, role, dimension = rest
    ends = _optional(lower, Expr), _optional(upper, Expr), _typed(lower_open, bool), _typed(upper_open, bool)
    role = _one_of(role, ("any", "fixed", "named"))
    name, kind = _variable((name, kind))
    return Declaration(name, kind, *ends, role, _optional(dimension, Expr))


def _relation(left: Any, symbol: Any, right: Any) -> Relation:
    return Relation(_typed(left, Expr), _one_of(symbol, (*SYMBOLS, "!=")), _typed(right, Expr))


def _typed(value: Any, expected: type[T]) -> T:
    if type(value) is not expected:
        raise TypeError(f"expected {expected.__name__}, found {type(value).__name__}")
    return value


def _optional(value: Any, expected: type[T]) -> T | None:
    return None if value is None else _typed(value, expected)


def _one_of(value: Any, choices: tuple[Any, ...]) -> Any:
    if value not in choices:
        raise ValueError(f"expected one of {choices}")
    return value


def _row(table: list[T], row: Any) -> T:
    if not 0 <= (place := _typed(row, int)) < len(table):
        raise ValueError("a row is missing")
    return table[place]
