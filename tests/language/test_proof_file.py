import random

import pytest

from verify.errors import InputError
from verify.kernel.point.values import claim_at
from verify.kernel.term.expr import num
from verify.language.printers.text import to_text
from verify.language.proof_file import read_proof_files

SAMPLE = """\
lemma 3 "A ""small"" bound,
         # on two lines"   # après Chebyshev
place "Appendix A"
printed 4
for integer k >= 2, integer d in [1, k], x real
given x <= k
let size = k^d
let f(t) = t*size  shown "f_{#1}"

claim main: f(2) >= 0 +
            d          # continued
  by run
  by extra with k = k + 1

chain run "display 1"
  for y > 0
  large k
  monotone k
  from 2*k
  [1] <= 3*k
      erratum typo "A slip."
      repair < 4*k
  [2] <= 5
      add k <= 9
      grid k = 2..4, 10^9
  [3] = 5 + 0*y

support extra: (k
                - 1) > 0
  given x > 1
  name L = ln(k)
  have L > 0
  rests on glue

step glue: "Add up."
  for k >= 7
  assumed "No numeric content."
"""


@pytest.fixture
def load(tmp_path):
    def read(text, **others):
        for name, content in {"main": text, **others}.items():
            (tmp_path / f"{name}.proof").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_proof_files([tmp_path / "main.proof"])

    return read


@pytest.fixture
def steps(load):
    return {step.id.partition(".")[2]: step for step in load(SAMPLE)[0].steps}


def test_header(load):
    (statement,) = load(SAMPLE)
    assert (statement.id, statement.title) == ("lemma3", 'A "small" bound, # on two lines')
    assert statement.printed_relations == 4
    assert [definition.parameters for definition in statement.definitions] == [("d", "k"), ("t", "d", "k")]


def test_a_claim_takes_the_variables_and_hypotheses_that_it_needs(steps):
    assert to_text(steps["main"].printed.claim) == "f(2) >= 0 + d for integer k >= 2, integer d in [1, k]"
    assert to_text(steps["extra"].printed.claim) == "k - 1 > 0 for integer k >= 2, x real given x <= k, x > 1"
    assert to_text(steps["3"].printed.claim) == "5 = 5 + 0*y for y > 0"
    assert steps["glue"].words == "Add up. (for k >= 7)"


def test_a_repair_carries_into_the_next_link(steps):
    assert to_text(steps["1"].amended.claim) == "2*k < 4*k for integer k >= 2"
    assert to_text(steps["2"].printed.claim) == "3*k <= 5 for integer k >= 2"
    assert to_text(steps["2"].amended.claim) == "4*k <= 5 for integer k >= 2 given k <= 9"
    assert (steps["2"].repaired, steps["2"].place, steps["2"].line) == (True, "display 1, relation 2", 23)
    assert steps["3"].amended is None


def test_a_chain_passes_over_links_without_the_variable(steps):
    assert [(steps[link].printed.large, len(steps[link].hints)) for link in "123"] == [("k", 1), ("k", 1), (None, 0)]


def test_references_and_grids(steps):
    assert [hint.name for hint in steps["main"].hints] == ["lemma3.1", "lemma3.2", "lemma3.3", "lemma3.extra"]
    assert [(name, to_text(value)) for name, value in steps["main"].hints[-1].values] == [("k", "k + 1")]
    assert steps["extra"].rests_on == ("lemma3.glue",)
    assert list(map(to_text, steps["2"].grid["k"])) == ["2", "3", "4", "10^9"]


def test_an_overriding_range_may_mention_a_later_variable(load):
    (statement,) = load('result r "R"\nfor a > 0, b > 0\nclaim c: a > 0\n for a >= b')
    assert to_text(statement.steps[0].printed.claim) == "a > 0 for b > 0, a >= b"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("<=", "≤").replace("*", "·").replace("- 1", "− 1"),
        lambda text: text.replace('"display 1"', "“display 1”"),
    ],
)
def test_files_as_they_are_saved(load, change):
    assert load(change(SAMPLE)) == load(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message", "line"),
    [
        ("by run", "by runs", "did you mean `run`", 12),
        ("by run", "by main", "itself", 12),
        ("by run", "by glue", "in words", 12),
        ("by run", "by lemma4.a", "not among", 12),
        ("with k =", "with y =", "not a variable of extra", 13),
        ("= k + 1", "= x", "claim does not", 13),
        ("have L", "have d*L", "claim does not", 32),
        ("name L", "name k", "already in use", 31),
        ("[3] = 5 + 0*y", "[3] = 5\n repair = 6", "last line cannot change", 27),
        ("[3]", "[1]", "already names", 26),
        ("[3]", "", "a link starts with its id", 26),
        ("  from 2*k\n", "", "needs `from", 15),
        ('  assumed "No numeric content."', "", "needs its reason", 35),
        ("support extra", "cited extra", "needs its source", 28),
        ("erratum typo", "eratum typo", "did you mean `erratum`", 21),
        ("erratum typo", "effect", "no `erratum`", 21),
        ("large k", "expect true", "one of proved", 17),
        ("2..4", "2..10^30", "at most 10,000", 25),
        ("2..4", "k", "constant", 25),
        ("- 1)", "- 1", "never closed", 28),
        ("k^d", "k^dd", "depends on `dd`", 10),
        ("k^d", "f", "before its definition", 7),
        ("k^d", "size + 1", "itself", 7),
        ("f_{#1}", r"\input{#1}", "not allowed", 8),
        ("for y > 0", "for k >= d", "depend on each other", 16),
        ("printed 4", "uses lemma4", "no lemma4.proof", 4),
        ("printed 4", "uses lemma3", "circle", 4),
        ("lemma 3", "result index", "index", 1),
    ],
)
def test_errors_name_their_line(load, old, new, message, line):
    with pytest.raises(InputError, match=message) as caught:
        load(SAMPLE.replace(old, new))
    assert caught.value.line == line
    assert caught.value.file.endswith("main.proof")


def test_an_error_names_its_column(load):
    with pytest.raises(InputError, match=r"main\.proof:11:13: `dd`"):
        load(SAMPLE.replace("d          #", "dd #"))


def test_used_files_come_first_and_lend_their_names(load):
    base = 'section base "B"\nlet c = 2\nlet g = c + 1\nclaim one: c > 1'
    statements = load('fact 1 "F"\nuses base\nlet c = 5\nclaim a: c > g\n by base.one\n rests on base', base=base)
    assert [statement.id for statement in statements] == ["base", "fact1"]
    assert sorted(map(to_text, statements[1].definitions)) == ["c = 2", "c = 5", "g = c + 1"]
    (step,) = statements[1].steps
    assert to_text(step.printed.claim.relations[0].left.data) == "c = 5"
    assert (step.hints[0].name, step.rests_on) == ("base.one", ("base",))


def test_a_name_from_two_files_is_refused_where_it_is_used(load):
    others = {"a": 'section a "A"\nlet c = 1', "b": 'section b "B"\nlet c = 2'}
    assert len(load('fact 1 "F"\nuses a, b\nclaim x: 1 > 0', **others)) == 3
    with pytest.raises(InputError, match="both a and b"):
        load('fact 1 "F"\nuses a, b\nclaim x: c > 0', **others)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (SAMPLE.encode("utf-16"), "UTF-8"),
        (SAMPLE.encode("latin-1"), "UTF-8"),
        (b" " * 6_000_000, "larger"),
    ],
    ids=["empty", "utf-16", "latin-1", "large"],
)
def test_unreadable_files(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        read_proof_files([tmp_path / "none.proof"])


def test_a_damaged_file_is_read_or_refused_but_never_crashes(load):
    rng, refused = random.Random(6), 0
    scraps = [*'()[]"#,:=<.!|\n', "oo", " in ", "let ", "for ", "by ", "odd ", "Sum(", "²", ""]
    for _ in range(400):
        start = rng.randrange(len(SAMPLE))
        try:
            load(SAMPLE[:start] + rng.choice(scraps) + SAMPLE[start + rng.choice((0, 1, 5)) :])
        except InputError as error:
            refused += error.line is not None
    assert refused > 200


@pytest.mark.parametrize("name", ["zeta", "Zeta", "log2", "xlogy", "asin", "LambertW", "EulerGamma"])
@pytest.mark.parametrize(
    "text",
    [
        "for NAME in [3, 3]\nclaim a: NAME = 3",
        "let NAME = 3\nclaim a: NAME = 3",
        "let NAME(t) = t + 1\nlet g = NAME(1)\nclaim a: NAME(g) = 3",
        "let g = NAME + 1\nlet h = g\nclaim a: h = 4\n for NAME in [3, 3]",
        "claim a: Sum(NAME, (NAME, 1, 2)) = 3",
    ],
)
def test_a_files_own_name_hides_a_function_or_constant(load, name, text):
    (step,) = load('fact 1 "F"\n' + text.replace("NAME", name))[-1].steps
    claim = step.printed.claim
    assert claim_at(claim, {each.name: num(3) for each in claim.declarations}).status == "holds"


def test_a_definition_may_use_a_named_constant(load):
    (step,) = load('fact 1 "F"\nlet g = 2*EulerGamma\nlet h = g\nclaim a: 1.154 < h < 1.155')[-1].steps
    assert to_text(step.printed.claim) == "1.154 < h < 1.155"
    assert claim_at(step.printed.claim, {}).status == "holds"


ANNOTATED = """\
lemma 1 "A setting"
lead 2
for integer k >= 1, x in [0, 1]
symbol x "a norm" shown "\\|f\\|"

claim main: x*k >= 1
  setting x >= 1/2 from "Lemma 0"
  setting x <= 1 from "Definition 0"
  setting large k from "Lemma 0"
  erratum hypothesis "First."

step same: "A line."
  assumed "Words."
  setting "f is Boolean" from "Section 2"
  erratum typo "Second."
  cause main
"""


def test_a_setting_is_part_of_the_printed_version(load):
    main, same = load(ANNOTATED)[0].steps
    assert (main.amended, main.printed.large) == (None, "k")
    assert [to_text(each) for each in main.printed.claim.hypotheses] == ["x >= 1/2"]
    assert [each.place for each in main.setting] == ["Lemma 0", "Definition 0", "Lemma 0"]
    assert (same.erratum.cause, same.erratum.severity) == ("lemma1.main", "statement")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("setting x >= 1/2 from", 'setting "x is big" from', "a formula's setting is a relation"),
        ('1/2 from "Lemma 0"', "1/2", 'setting RELATION from "place"'),
        ('"First."', '"First."\n  cause same', "no `cause` of its own"),
        ('  erratum hypothesis "First."\n', "", "one step that has an erratum"),
        ("cause main", "cause main\n  severity typo", "the severity of that cause"),
        ('"First."', '"First."\n  severity grave', "severity statement, proof or typo"),
        ("symbol x", "symbol y", "`y` is not a variable"),
        ("\\|f\\|", "\\input{f}", "not allowed in a notation"),
    ],
)
def test_a_bad_annotation_is_refused(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(ANNOTATED.replace(old, new))


@pytest.mark.parametrize("declared", ["function a in [1, x]", "fixed a > x"])
def test_a_witness_must_leave_room_for_what_the_claim_does_not_mention(load, declared):
    (statement,) = load(f'result r "R"\nfor x real, {declared}\nclaim c: x >= 1')
    assert [each.name for each in statement.steps[0].printed.in_force.claim.declarations] == ["x", "a"]
