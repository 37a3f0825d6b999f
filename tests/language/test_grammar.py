"""The text parser against lark's parser for the grammar."""

import random
import re

import lark

from verify.errors import InputError
from verify.language.syntax import Source
from verify.language.text_reader.parser import TOKENS, read_items

GRAMMAR = r"""
items: item | items COMMA item | items FOR_ALL item -> for_all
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
%ignore " "
"""
PHRASES = [
    *("-x ^ - 2 ^ y ! * 3 - √ x / ( y + 1 ) ²", "| x - | y | | ! <= 1 < x or x in ( 0 , 1 ] and y = 2 or y > x"),
    *("x < y , y in [ 0 , x ) for all integer x >= 1 , y real", "random vector x , odd y .. 3 - x , 1 = 2 .. 3"),
]
# The rules of the operators, and the forms that the parser gives them.
RULES = ("binary", "signed", "raised", "factorial", "root", "bars", "relation", "member", "run")
FORMS = ("operation", "relation", "member", "run")


def reference():
    patterns = {kind: pattern.replace("/", r"\/") for kind, pattern in TOKENS.items()}
    terminals = [f"{kind}.{len(TOKENS) - rank}: /{pattern}/" for rank, (kind, pattern) in enumerate(patterns.items())]
    return lark.Lark(GRAMMAR + "\n".join(terminals), parser="lalr", lexer="basic", start="items")


def their_operands(tree):
    """For each operator, where the names and numbers under it stand."""
    leaves = ("NAME", "NUMBER", "SUPERSCRIPT")
    return {
        tuple(sorted(token.start_pos for token in part.scan_values(lambda token: token.type in leaves)))
        for part in tree.iter_subtrees()
        if part.data in RULES and part.children[0] != "+"
    }


def our_operands(nodes, found):
    places = []
    for node in nodes:
        below = our_operands(node.parts, found) if node.parts else [node.at.offset]
        found.update([tuple(below)] if node.form in FORMS else [])
        places += below
    return places


def test_the_parser_reads_what_the_grammar_does():
    rng, parser, accepted = random.Random(7), reference(), 0
    scraps = [*" ".join(PHRASES).split(), "", "", ""]
    for _ in range(1500):
        tokens = rng.choice(PHRASES).split()
        start = rng.randrange(len(tokens))
        tokens[start : start + rng.randint(0, 2)] = rng.choices(scraps, k=rng.randint(0, 2))
        text = " ".join(filter(None, tokens))
        # A call has rules beyond the grammar, and where a term begins, `and` and `or` are names.
        if re.search(r"(x|y|vector|random) [(\[]|(^|[^xy\d)\]!²] )(and|or)", text):
            continue
        try:
            theirs = their_operands(parser.parse(text))
        except lark.UnexpectedInput:
            theirs = None
        try:
            our_operands(read_items(Source(text)), ours := set())
        except InputError:
            ours = None
        assert ours == theirs, text
        accepted += ours is not None
    assert 100 < accepted < 1000
