import json
import random
from pathlib import Path

import lark

from tests.language.trees import random_tree
from verify.errors import InputError
from verify.language import grammar
from verify.language.syntax import Source, Token, read_tree
from verify.language.text import to_text


def test_the_stored_tables_are_those_of_the_grammar():
    assert json.loads(Path(grammar.__file__).with_suffix(".json").read_bytes()) == grammar.compile_tables()


def plain(node):
    if isinstance(node, Token | lark.Token):
        return node.type, str(node)
    return node.data if isinstance(node, lark.Tree) else node.rule, [plain(child) for child in node.children]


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
        tree = outcome(lambda text: read_tree(Source(text)), text)
        assert tree == outcome(reference.parse, text), text
        accepted += tree is not None
    assert 300 < accepted < 1200
