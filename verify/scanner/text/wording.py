"""What the words of a sentence say of a formula in it.

Cues tell whether a formula is offered as a fact, and how far it reaches. They can be wrong, since English has endless
ways to hedge. So a fact is *sure* only in a sentence that is made wholly of phrases which are known not to hedge.
"""

from __future__ import annotations

import re
from typing import Literal

from verify.scanner.text.sentences import WordedFormula

Reach = Literal["block", "paragraph", "sentence"]


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})(?!\w)")


_DOUBTS = _any_of(
    r"show|prove|claim|want|need|suffic\w+|enough|whether|not|cannot|unless|iff|only|equivalent\w*|or|either"
    r"|would|might|could|wish|goal|probability|event|instead|example|e\.g|verify|check|contradict\w*|remains"
    r"|no|never|\w+n't|false|fails?|set of|(?<=\$ )impl\w+"
)
_DENIES = re.compile(
    r" ?((is|are) (false|impossible|not)|does ?n|cannot|never|fails|implies|would|mod(ulo)?\b|for some|or\b)"
)
_SUPPOSES = _any_of("if|when|whenever|case|for|while|until|at")
_ASSUMES = _any_of(r"suppos\w+|assum\w+|consider\w*|tak\w+|choos\w+|pick\w*|setting|plugging")
_INTRODUCES = _any_of("let|(re)?define[ds]?|defining|denote[ds]?|set|put|write|where|fix")
_STATES = _any_of(r"since|because|as|recall|note|have|given|with|know|satisf\w+|such|get|obtain|so|thus|hence")
_CONSTRAINS = _any_of(r"such that|satisf\w+|solv\w+|(condition|equation|constraint)\w*")
CONCLUDES = _any_of("then|we have|it holds|there (is|are|exists?)")
# After these, a passing assumption is gone.
ENDS_ASSUMPTION = _any_of(
    r"otherwise|case|conversely|contradict\w*|absurd|impossible|other hand|else|now suppose|now assume|if"
)
ENDS_CONDITION = _any_of(r"(and|but) (if|when|for(?! (all|any|each|every)))|whereas|while")
# These start one of several branches of an argument.
BRANCHES = re.compile(
    r"\b(cases?|contradict\w*|absurd|impossible|suppos\w+|assum(e|ing)|if|event|with (high )?probability)\b"
    r"|^(first|next|finally|now)\W+(let|take|consider)\b|^\(?([a-h]|[ivx]+|\d)\)"
)
# A proof with these need not assume what its theorem does.
TURNS_AROUND = _any_of(r"converse\w*|contraposit\w+")
# These may leave behind, or set out to prove, anything that the argument has said so far.
STARTS_AFRESH = re.compile(
    r"\b(otherwise|else(where)?|general|no longer|(drop|remov|relax)\w* th\w+ (assum|restri|condi|hypo)\w+)\b"
    r"|\b(other|second|remaining|opposite|reverse|inducti\w+) (case|part|direction|claim|statement|implication|step)"
    r"|\b(without (this|that|assuming)|for (the rest|other|larger|smaller)|by symmetry)"
    r"|\b((for|consider) the (second|next|last)|turn to|are done|nothing to (prove|show)|is trivial|cannot be)\b"
    r"|^\W*(proof|indeed|to (see|prove|show)|this (is because|follows)|(part|example|remark|claim|exercise) ?[\d§]*$)"
    r"|(^|\b(but|however|though),? )(this|that|it|the latter)\b.*\b(false|wrong|incorrect|not|never|only|fails)\b"
)
# A sentence that opens so turns to another setting, in which what was found so far need not hold.
CHANGES_SETTING = re.compile(
    r"(now\W+)?(for|when|on|under|with|without|outside)\b"
    r"(?! (\$(?! (is|are) )|(all|any|each|every|convenience|simplicity|brevity|the other hand)\b))"
)
MODULAR = re.compile(r"\b(mod(ulo)?|characteristic) (\$|\d|two|three|a prime)|\bfinite field")
# Without one of these, "modulo" is said of one quantity, and not of all that follows.
SETS_ARITHMETIC = _any_of(r"work\w*|arithmetic|all|everything|throughout|operations|\w+ations are|characteristic|field")
CONSTANTS_CHANGE = re.compile(r"\bconstants?\b.*\b(line to line|place to place|(occurrence|appearance)s?)\b")
INTEGER_PART = re.compile(r"\b(integer|integral|whole) part|\b(greatest|largest) integer")

# The phrases that do not hedge. In them `\$` is a formula, and a name is such as "any small step size".
_NAME = r"(an?|the|any|all|each|every)( (?!(with|where|when|of|such|that|which|if|for|and|large)\b)[a-z-]+){0,3}"
_ASSERTION = (
    r"(we|one) ((clearly|easily|finally|immediately|therefore|then|thus|also|now|must) )?"
    r"(have|has|gets?|obtains?|know|see|find|conclude|deduce|(can )?write)"
    r"|it (follows|holds)|(this |which )?(gives|yields|implies|means)( us)?|so|hence|thus|therefore|then|consequently"
)
_CONDITION = rf"(?<!\$ )\b(if|when|whenever|for|given)( {_NAME})?(?= \$)"
_CHOICE = rf"(let( us)?|letting|fix|(we )?(define|set|put|suppose|assume|take|choose|pick|consider))( {_NAME})?"
_DESCRIPTION = rf"(be|is|denotes?) ({_NAME}|fixed|given|arbitrary|defined (as|by))"
_DESCRIBED = rf"(?<=\$ )({_DESCRIPTION}|be)( such that| satisfying)?|({_NAME}( \$)? )?is (given|defined) (by|as)"
_REASON = (
    r"(by|using|from|applying|combining|summing|rearranging|substituting|plugging|dividing|multiplying)"
    r"( of \$|(?!\b(if|when|for|case)\b)[^,$])*?(?=,| we | gives| yields)"
)
_JOINT = (
    r"(?<=[$,] )where|(?<=\$ )(with|such that|satisfying)|(^|(?<=, ))as|since|because|using( the fact)?|that|and|but"
    r"|(we )?(note|recall|observe|notice)|now|also|next|finally|first|moreover|further(more)?|clearly|here|again"
    r"|in particular|in addition|similarly|for (convenience|simplicity|brevity)"
)
_PLAIN = _any_of(rf"{_ASSERTION}|{_CONDITION}|{_REASON}|{_CHOICE}|{_DESCRIBED}|{_JOINT}")
_NEXT_ENTRY = r"( ,| and| , and) \$"
_REST_OF_LIST = rf"( {_DESCRIPTION}|{_NEXT_ENTRY})*"
_GOES_ON = r"then|so|hence|thus|therefore|which|where|by|using|we|one has|it|let|as desired|such that|satisfying"
_ENDS_PLAINLY = re.compile(rf"{_REST_OF_LIST}( [,;])?($|( and)? ({_GOES_ON})\b)")
_STARTS_PREMISE = re.compile(rf"({_CONDITION}|\b(since|because|as|suppose|assume)( that)?) \$({_NEXT_ENTRY})*$")
_ENDS_PREMISE = re.compile(rf"{_REST_OF_LIST} ,(?! (\$|or|and|if|when|for|unless|resp|with|provided|assuming))")
_HEDGES_LATER = _any_of(r"if|provided|unless|assuming|probability|false|absurd|contra(dict\w*|ry)|must (prove|show)")
_USING = r"we (have )?(used?|set|define|recall)|the \w+ (step|line|(in)?equality) (uses|follows from|holds since)"
_EXPLAINS = re.compile(r"( ,)? (where|since|because|as|for|with|provided|if|when|whenever|using)\b")
_EXPLAINS_PLAINLY = re.compile(rf"{_EXPLAINS.pattern}( ({_USING}))?( the fact)?( that| {_NAME})? \${_REST_OF_LIST}")


def reach_in_text(worded: WordedFormula) -> Reach | None:
    """How far the formula holds, outside a theorem or the like."""
    before = worded.before
    if _DOUBTS.search(before) or _DENIES.match(worded.after):
        return None
    if _SUPPOSES.search(re.sub(r"\bfor (all|any|each|every)\b", "", before)):
        return "sentence"
    if _ASSUMES.search(before) or re.search(r"\bfor\b", before):
        return "paragraph"
    return "block" if worded.formula.is_display or _INTRODUCES.search(before) or _STATES.search(before) else None


def is_hypothesis(worded: WordedFormula, has_concluded: bool) -> bool:
    """In a theorem or the like. What that concludes is no fact for its proof, but the notation in it is."""
    before = worded.before
    if _DOUBTS.search(before) or _DENIES.match(worded.after):
        return False
    if re.search(r"\bwhere $" if worded.formula.is_display else r"\b(where|let|define)\b[^,]*$", before):
        return True
    is_asserted = re.search(r"(?<!that )(?<!which )\b(so|gives|yields|satisfies|obeys)\b[^$]*$", before)
    if has_concluded or (is_asserted and not re.search(r"\b(suppose|assume|assuming|if)\b", before)):
        return False
    if worded.formula.is_display:
        return introduces(worded)
    before = re.sub(r"\b(assumptions?|(the|a) set)\b", "", before)
    is_condition = re.search(r"\b(if|when|whenever|case|for|with|and|that|satisfying)\b[^$,]*$", before)
    return bool(_ASSUMES.search(before) or _INTRODUCES.search(before) or (_SUPPOSES.search(before) and is_condition))


def is_plain(worded: WordedFormula) -> bool:
    """Whether its sentence states or supposes it outright."""
    before, after = worded.before, worded.after
    if worded.is_aside or not before or before.endswith("$ ") or _HEDGES_LATER.search(after):
        return False
    rest = _PLAIN.sub("", before + "$")
    ends_plainly = _ENDS_PLAINLY.match(after) or (_STARTS_PREMISE.search(before + "$") and _ENDS_PREMISE.match(after))
    return bool(ends_plainly) and not rest.strip("$,;: ")


def may_conclude(worded: WordedFormula) -> bool:
    """In a theorem: whether it may be part of what is claimed, as the second in "For x > 0, y > 0 and z > 0"."""
    follows_condition = re.search(rf"{_CONDITION}.*,", worded.before) and not CONCLUDES.search(worded.after)
    return bool(follows_condition or re.search(rf"\b({_ASSERTION})\b", worded.before))


def may_be_solved_for(worded: WordedFormula) -> bool:
    """As in "let x be such that f(x) = x", which does not define f."""
    is_found = re.search(r"\b(with|suppose|assume|(can|may) write|be\b.* where)( that)? $", worded.before)
    return bool(is_found or _CONSTRAINS.search(worded.before))


def is_under_condition(worded: WordedFormula) -> bool:
    return bool(re.search(_CONDITION, worded.before + "$"))


def only_sets_up(sentence: str) -> bool:
    """Whether this sentence of a theorem claims nothing. A title does not."""
    return bool(re.match(r"\[|(let|fix|define|denote|suppose|assume|consider)\b", sentence)) or " " not in sentence


def introduces(worded: WordedFormula) -> bool:
    return bool(_INTRODUCES.search(worded.before[-80:]))


def renews(worded: WordedFormula) -> bool:
    """Whether the letters that the formula begins with may get a new meaning here."""
    verbs = r"let|fix|denote|take|choose|pick|consider|(replac|swap|exchang|renam|increas|decreas|doubl|halv|rescal)\w+"
    quantifiers = "for|any|all|each|every|some|arbitrary|over|smaller|larger|different|another|new"
    is_chosen = re.search(rf"\b({verbs}|{quantifiers})( [a-z-]+){{0,3}} (\$ ?(,|and|by|with) )*$", worded.before)
    is_described = re.match(r"( ?(,|and) \$)* (now )?(is|are|be|denotes?|stands?)\b", worded.after)
    return bool(is_chosen or (is_described and not re.search(r"\b(since|as|because) $", worded.before)))


def may_be_condition(worded: WordedFormula) -> bool:
    """And so not a claim."""
    clause = re.split(r"\b(?:then|have|get|obtain|gives|yields)\b|\$ *[,:](?! *and)", worded.before)[-1]
    return any(cue.search(clause[-60:]) for cue in (_SUPPOSES, _ASSUMES, _CONSTRAINS))


def is_inexact(worded: WordedFormula) -> bool:
    """It is offered as true in the limit or roughly, or as what cannot be."""
    limit = r"sufficiently|(large|small) enough|for (all )?(large|small)"
    rough = r"approximat|ignoring|neglecting|up to (a )?(constant|log|lower)|to (first|second|leading) order"
    is_absurd = re.match(r"( ,)?( which is| an?)* (contradiction|absurd|impossible)", worded.after)
    is_limit = any(re.search(limit, words) for words in (worded.before, *(atom.word for atom in worded.atoms)))
    return bool(is_absurd or is_limit or re.search(rough, worded.before))


def size_of(worded: WordedFormula) -> str:
    """The adjective in "for large n" or "let c be sufficiently small", if any."""
    found = re.match(r"(?: (?:is|be|are))?(?: sufficiently| very)? (large|small)\b", worded.after)
    found = found or re.search(r"\b(large|small)(?: enough)? $", worded.before)
    return found[1] if found else ""


def is_described_as_reason(worded: WordedFormula) -> bool:
    """As in "since n is even" and "by the choice of c". A sign is guessed anyway."""
    is_said = re.match(r" (is|are) (?!(positive|non-?negative)\b)", worded.after)
    return bool(re.search(r"\b(since|as|because) $" if is_said else r"\bchoice of $", worded.before))


def explains(between: str, worded: WordedFormula) -> bool:
    """Whether the formula is a reason or a condition for an earlier display, as in "where c = 2"."""
    has_moved_on = re.search(r"\b(not|or|then|which|so|hence|thus|we)\b", re.sub(_USING, "", between))
    return bool(_EXPLAINS.match(between)) and not has_moved_on and not _DENIES.match(worded.after)


def explains_plainly(between: str, worded: WordedFormula) -> bool:
    return bool(
        _EXPLAINS_PLAINLY.fullmatch(between + "$") and not worded.is_aside and _ENDS_PLAINLY.match(worded.after)
    )
