import json
import random
import re
from pathlib import Path

import lark

from tests.language.trees import random_tree
from verify.errors import InputError
from verify.language.printers.text import to_text
from verify.language.syntax import Node, Source
from verify.language.text_reader import grammar
from verify.language.text_reader.parser import read_items


def test_the_stored_tables_are_those_of_the_grammar():
    assert json.loads(Path(grammar.__file__).with_suffix(".json").read_bytes()) == grammar.compile_tables()


def plain(node):
    """Each rule with its children, and each token as its place."""
    if isinstance(node, Node | lark.Token):
        return node.at.offset if isinstance(node, Node) else node.start_pos
    rule, children = (node.data, node.children) if isinstance(node, lark.Tree) else node
    return rule, [plain(child) for child in children]


def test_the_tables_read_what_lark_reads():
    def outcome(read, text):
        try:
            return plain(read(text))
        except (InputError, lark.UnexpectedInput):
            return None

    rng, reference, accepted = random.Random(7), grammar.reference_parser(), 0
    scraps = [*"()[]|,!^*-<=√² \n?", "**", "..", " in ", "odd ", " real", "1e", "θ", "", "", ""]
    for _ in range(1500):
        text = to_text(random_tree(rng, 2))
        start = rng.randint(0, len(text))
        text = text[:start] + rng.choice(scraps) + text[start + rng.randint(0, 1) :]
        if re.search(r"\b(and|or)\b", text):  # these are names where a term begins, which lark's lexer cannot know
            continue
        tree = outcome(lambda text: read_items(Source(text), lambda *branch: branch), text)
        assert tree == outcome(reference.parse, text), text
        accepted += tree is not None
    assert 300 < accepted < 1200
