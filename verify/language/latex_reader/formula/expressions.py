"""Parses atoms as an expression: sums, products, numbers and brackets."""

from __future__ import annotations

from itertools import pairwise

from verify.errors import InputError
from verify.language.latex_reader.formula import bindings, chance, functions, operators, symbols
from verify.language.latex_reader.formula.conditions import read_cases, read_indicator
from verify.language.latex_reader.formula.cursor import TRANSPOSE, Cursor
from verify.language.latex_reader.formula.refusals import unknown
from verify.language.latex_reader.layout.atoms import CASES, Atom, brief, is_numeral, show, split
from verify.language.latex_reader.vocabulary import BIG_OPERATORS, BRACKETS, DIGITS, GROUP, LATTICE, SIGNS, TIMES, WORD
from verify.language.limits import MAX_DEPTH, MAX_NESTING, TOO_DEEP, TOO_NESTED
from verify.language.syntax import Node, operation

_FENCES = {"||": "abs", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}
_READERS = (
    symbols.read_bound,
    symbols.read_sorted,
    chance.read_chance,
    operators.read_operator,
    functions.read_function,
    functions.read_order,
    read_indicator,
)


class ExpressionParser(Cursor):
    def whole(self) -> Node:
        if any(atom.text in LATTICE for atom in self.atoms):
            return self._lattice()
        node = self.signed_term()
        for _ in range(MAX_DEPTH):
            if self.peek() is None:
                return node
            sign, earlier = self._sign(), dict(self.reaching)
            term = self.term()
            for name, start in earlier.items():
                head, body = brief(self.atoms[start : start + 1]), brief(self.atoms[start + 1 : self.index])
                doubt = sign.ambiguous(self.since(start), f"{head}({body})", f"({head} ...) {sign.text} ...")
                term = Node("after sum", self.atoms[start], name, (term,), refusal=doubt.message)
            node = operation("add" if sign.text == "+" else "sub", node.at, node, term)
        raise self.atoms[0].error(TOO_DEEP)

    def _lattice(self) -> Node:
        r"""`a \wedge b` is the minimum. Authors differ on how it binds beside anything but a product."""
        operands, signs = split(self.atoms, lambda atom: atom.text in LATTICE)
        sign, op = signs[0], LATTICE[signs[0].text]
        looser = [atom for atom in self.atoms if atom.text in (*SIGNS, *BIG_OPERATORS)]
        looser += [atom for atom in signs if atom.text != sign.text or atom.scripted]
        for operand in operands[:-1]:
            pairs = pairwise(operand)
            looser += [atom for atom, after in pairs if functions.is_loose(atom) and after.text not in BRACKETS]
        if looser:
            inside, outside = f"`{brief(looser[:1])}` inside the {op}", "outside it"
            raise sign.error(f"`{brief(self.atoms)}` has two readings, with {inside} and {outside}; add brackets")
        node = operation(op, self.atoms[0], *[self.read(operand, sign) for operand in operands])
        self.context.note(f"{sign.text} is read as the {op}imum.")
        self.index = len(self.atoms)
        return node

    def _sign(self) -> Atom:
        if (sign := self.take()).scripted:
            raise unknown(sign)
        return sign

    def signed_term(self) -> Node:
        return self.term(negative=self.text() in SIGNS and self._sign().text == "-")

    def term(self, negative: bool = False) -> Node:
        start = self.index
        node = operation("neg", self.atoms[start - 1], self.factor()) if negative else self.factor()
        for _ in range(MAX_DEPTH):
            if self.text() in ("", *SIGNS):
                return node
            if self.text() == "/":
                node = operation("div", node.at, node, self._divisor(start))
                continue
            if self.text() == TIMES:
                op = "dot" if self._sign().token.is_dot and self.context.symbols else "mul"
            else:
                op = "mul"
                self._check_side_by_side(start)
            node = operation(op, node.at, node, self.factor())
        raise self.atoms[start].error(TOO_DEEP)

    def _divisor(self, start: int) -> Node:
        slash, middle = self._sign(), self.index
        divisor = self.factor(tight=True)
        top, bottom = self.atoms[start : middle - 1], self.atoms[middle : self.index]
        plain_fraction = self.text() == TIMES and is_numeral(top) and is_numeral(bottom)
        if (rest := self.rest_of_term()) and not plain_fraction:
            if not (rest[0].starts_operand or rest[0].text in (TIMES, "/")):
                raise unknown(rest[0])
            a, b, c = brief(top), brief(bottom), brief(rest)
            raise slash.ambiguous(f"{a}/{brief(bottom + rest)}", f"({a}/{b}){c}", f"{a}/({brief(bottom + rest)})")
        return divisor

    def _check_side_by_side(self, start: int) -> None:
        before, after = self.atoms[self.index - 1], self.here
        if after.text == ".":
            raise after.error("this point stands between two factors; write `\\cdot` for a product")
        if before.bare and after.text in DIGITS and not (after.spaced or after.parted):
            a, b = before.shown, after.text
            raise after.ambiguous(a[:-3] + a[-2] + b, f"{a[:-1]}{b}}}", rf"{a}\cdot {b}")
        if before.text in DIGITS and not before.scripted:
            if after.text == r"\frac" and all(map(is_numeral, after.parts)):
                a, b = self.since(start), after.shown
                raise after.ambiguous(a + b, f"{a}+{b}", rf"{a}\cdot{b}")
            if after.text in DIGITS:
                a, b = self.since(start), after.text
                raise after.ambiguous(f"{a} {b}", a + b, rf"{a}\cdot {b}")

    def factor(self, tight: bool = False) -> Node:
        start, outer = self.index, self.context
        if outer.depth > MAX_NESTING:
            raise (self.peek() or self.at).error(TOO_NESTED)
        self.context = outer._replace(depth=outer.depth + 1)
        node = self._primary(tight)
        if node.matches("opaque", TRANSPOSE) and self.text() not in ("", "/", *SIGNS):
            self.index += self.text() == TIMES
            operands = (*node.parts, self.factor(tight=True))
            node = Node("operation", node.at, "inner", operands, latex=self.since(start), refusal=node.refusal)
        elif node.form == "name" or not self.context.symbol_of(self.atoms[self.index - 1]):
            node = self._applied(node)
        if self.text() == "!":
            node = self._factorial(node, start)
        self.context = outer
        return node

    def _applied(self, head: Node) -> Node:
        """With the brackets after it, if they look like its arguments."""
        last, brackets, context = self.atoms[self.index - 1], self.peek(), self.context
        if brackets is None or brackets.text not in BRACKETS or not context.looks_applied(last, brackets):
            return head
        if bindings.find(context.bindings, self.atoms, self.index):
            return head
        name, tail = last.shown, brackets.shown
        advice = "write `\\cdot` for a product, define a function with `let`, or bind the notation with `read`"
        doubt = last.ambiguous(name + tail, rf"{name}\cdot{tail}", "a function's value", advice)
        if head.form != "name" or brackets.sub is not None:
            raise doubt
        try:
            arguments = tuple(self.arguments(brackets))
        except InputError as error:
            arguments = (Node("opaque", brackets, latex=tail, refusal=error.message),)
        return self.raised(head._replace(form="call", parts=arguments, refusal=doubt.message), self.take())

    def _factorial(self, node: Node, start: int) -> Node:
        last, written, bang = self.atoms[self.index - 1], self.since(start), self.take()
        if self.text() == "!":
            raise bang.ambiguous(f"{written}!!", f"({written}!)!", "the double factorial", "write it out")
        if last.sup is not None or last.text == r"\frac":
            raise bang.ambiguous(f"{written}!", f"({written})!", "a factorial of its last part")
        return self.raised(operation("factorial", node.at, node), bang)

    def _primary(self, tight: bool) -> Node:
        if self.peek() is None:
            self.take()
        for attempt in _READERS:
            if (found := attempt(self)) is not None:
                return found
        if self.text() in DIGITS or (self.text() == "." and self._joins_digit(1) and not self.here.scripted):
            return self._number()
        atom = self.take()
        if atom.text == GROUP:
            return self._group(atom, tight)
        if atom.text in BRACKETS and "+" in (show(atom.sub or ()), show(atom.sup or ())):
            self.context.note(f"The + on `{atom.shown}` is read as the positive part.")
            rest = atom._replace(sub=None) if show(atom.sub or ()) == "+" else atom._replace(sup=None)
            return self.raised(operation("max", atom, self.read(atom.body, atom), Node("number", atom, "0")), rest)
        if atom.text in BRACKETS:
            return self.raised(self.read(atom.body, atom), atom)
        if atom.text in _FENCES:
            return self.raised(operation(_FENCES[atom.text], atom, self.read(atom.body, atom)), atom)
        if atom.text == r"\frac" and atom.sup is not None:
            top, bottom, power = brief(atom.parts[0]), brief(atom.parts[1]), brief(atom.sup)
            raise atom.ambiguous(atom.shown, f"({top}/{bottom})^{{{power}}}", f"{top}^{{{power}}}/{bottom}")
        if atom.text in (r"\frac", r"\binom", r"\sqrt"):
            op = {r"\frac": "div", r"\binom": "binomial"}.get(atom.text, "root" if atom.parts[1:] else "sqrt")
            return self.raised(operation(op, atom, *[self.read(part, atom) for part in atom.parts]), atom)
        if atom.text == CASES and not atom.scripted:
            return read_cases(atom, self)
        return symbols.read_name(atom, self)

    def _group(self, atom: Atom, tight: bool) -> Node:
        """Braces do not print, so they must not change the meaning."""
        inside = ExpressionParser(atom.body, atom, self.context)
        if atom.scripted:
            node = inside.factor()
            harmless = inside.peek() is None and not functions.is_loose(atom.body[0]) and not inside.reaching
        else:
            node, texts = inside.whole(), {each.text for each in atom.body}
            before = ("", "+") if texts & {*SIGNS} else ("", *SIGNS)
            alone = self.text(-2) in before and self.text() in ("", *SIGNS)
            alone = alone and (texts.isdisjoint(LATTICE) or len(self.atoms) == 1)
            is_product = texts.isdisjoint((*SIGNS, *LATTICE, "/")) and not inside.reaching and self.text() != "!"
            harmless = not tight and (alone or (is_product and not any(map(functions.is_loose, atom.body))))
        if not harmless:
            body, scripts = brief(atom.body), brief([atom._replace(parts=((),))])[2:]
            advice = "braces do not print, so write brackets or nothing"
            raise atom.ambiguous(atom.shown, f"({body}){scripts}", body + scripts, advice)
        return self.raised(node, atom)

    def _number(self) -> Node:
        start, last = self.index, self.take()
        digits = [last.text]
        while not last.scripted and (atom := self.peek()):
            if atom.text == ".":
                joins = "." not in digits and self._joins_digit(1) and not (atom.scripted or atom.spaced)
            elif atom.text in DIGITS and atom.parted:
                joins = all(self.text(n) in DIGITS for n in (1, 2)) and not self._joins_digit(3)
            else:
                joins = self._joins_digit(0)
            if not joins:
                break
            last = self.take()
            digits.append(last.text)
        text = "".join(digits)
        if text[0] == "0" and text[1:2] in DIGITS:
            raise self.atoms[start].error(f"`{text[:20]}` starts with a zero; write a thousands comma as `{{,}}`")
        if self.text() == "." and self.text(1) in DIGITS:
            raise self.take().error("this point stands between two numbers; write `\\cdot` for a product")
        if not last.scripted:
            text += self._power_of_ten(text)
        return self.raised(Node("number", self.atoms[start], text), last)

    def _joins_digit(self, ahead: int) -> bool:
        atom = self.peek(ahead)
        return atom is not None and atom.text in DIGITS and not atom.spaced and not atom.parted

    def _power_of_ten(self, mantissa: str) -> str:
        r"""Only the printed form, `1.5\mathrm{e}{-300}`, is a number. `1e-3` could be e - 3."""
        letter, after = self.peek(), self.peek(1)
        if letter is None or after is None or letter.scripted:
            return ""
        is_printed = after.text == GROUP and not after.scripted and after.body[0].text == "-"
        if (letter.text, letter.word) == (WORD, "e") and is_printed and is_numeral(after.body[1:]):
            self.index += 2
            return "e" + show(after.body)
        sign = after.text if after.text in SIGNS and not after.spaced else ""
        if (letter.word or letter.text) in ("e", "E") and not letter.spaced and self._joins_digit(1 + len(sign)):
            end = next(ahead for ahead in range(2, len(self.atoms) + 2) if self.text(ahead) not in DIGITS)
            power = brief(self.atoms[self.index + 1 : self.index + end])
            product = rf"{mantissa}\,e {power}" if sign else rf"{mantissa}\,e\cdot {power}"
            raise letter.ambiguous(f"{mantissa}e{power}", rf"{mantissa}\cdot 10^{{{power}}}", product)
        return ""
