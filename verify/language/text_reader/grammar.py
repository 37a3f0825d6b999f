"""The grammar of formulas, declarations and grids, and its compilation by lark into `grammar.json`.

Importing lark and building the tables takes longer than most proofs do, so the tables are kept beside this file.
After changing the grammar, run `python -m verify.language.text_reader.grammar`; a test fails until you do.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from lark import Lark
from lark.parsers.lalr_analysis import Shift

# Pasted signs are terminals, not replaced beforehand, so that columns in errors stay true.
GRAMMAR = r"""
items: item | items "," item | items FOR_ALL item -> for_all
?item: phrase | KIND phrase -> kind_before | phrase KIND -> kind_after | SORT item -> sort_before
?phrase: either | chain RUN sum -> run
?either: both | either OR both -> connective
?both: condition | both AND condition -> connective
?condition: chain | sum IN sum -> member
?chain: sum | chain SYMBOL sum -> relation
?sum: product | sum SIGN product -> binary
?product: unary | product TIMES unary -> binary
?unary: tight | tight POWER unary -> binary | SIGN unary -> signed | ROOT atom -> root | tight SUPERSCRIPT -> raised
?tight: atom | atom BANG -> factorial
?atom: NUMBER | NAME | group | NAME group -> call | NAME group group -> call | BAR sum BAR -> bars
group: OPEN items CLOSE

KIND.2: /(real|integer|even|odd)\b/
SORT.2: /(fixed|named|function|vector|random|linear|set)(?=\s+[^\W\d])(?!\s+(in\b|(real|integer|even|odd)\s*(,|$)))/
FOR_ALL.2: /for\s+all\b|∀/
AND.2: /and\b/
OR.2: /or\b/
IN.2: /in\b|∈/
NAME: /[^\W\d_²³¹⁰-⁻][^\W²³¹⁰-⁻]*|∞/
NUMBER: /([0-9]+(\.(?!\.)[0-9]*)?|\.[0-9]+)([eE][-+−]?[0-9]+)?/
SYMBOL: /[<>]=?|=(?!=)|(?<=\s)!=|[≤≥⩽⩾≦≧≠]/
SIGN: /[-+−–‐‑]/
POWER.2: /\^|\*\*/
TIMES: /[*\/·⋅×∗÷∕⁄]/
SUPERSCRIPT: /⁻?[⁰¹²³⁴-⁹]+/
BANG: /!(?!=)/
OPEN: /[(\[]/
CLOSE: /[)\]]/
RUN: ".."
ROOT: "√"
BAR: "|"
SPACE: /[\s\u200b\u2060\ufeff]+/
%ignore SPACE
"""


def reference_parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", start="items", keep_all_tokens=True, maybe_placeholders=False)


def compile_tables() -> dict[str, Any]:
    """In `states`, a shift is the next state's number and a reduction is minus its place in `rules`, counted from 1."""
    frontend: Any = reference_parser().parser
    table = frontend.parser._parse_table
    # lark numbers its states in an order that changes between runs, so they are numbered afresh as they are reached.
    order, rules, states = [table.start_states["items"]], [], []
    for state in order:
        actions = {}
        for symbol, (action, target) in sorted(table.states[state].items()):
            if action is Shift:
                order += [] if target in order else [target]
                actions[str(symbol)] = order.index(target)
            else:
                inlined = target.options.expand1 and len(target.expansion) == 1 and not target.alias
                rule = [
                    target.origin.name,
                    len(target.expansion),
                    None if inlined else target.alias or target.origin.name,
                ]
                rules += [] if rule in rules else [rule]
                actions[str(symbol)] = -1 - rules.index(rule)
        states.append(actions)
    terminals = [f"(?P<{terminal.name}>{terminal.pattern.to_regexp()})" for terminal in frontend.lexer.terminals]
    return {
        "terminals": terminals,
        "rules": rules,
        "states": states,
        "accept": [order.index(table.end_states["items"])],
    }


if __name__ == "__main__":
    sections = [f'"{name}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]" for name, rows in compile_tables().items()]
    Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(sections) + "\n}\n", encoding="ascii")
