"""The commands and signs that the reader knows, and the one spelling that it keeps for each."""

from __future__ import annotations

from verify.language.names import GREEK, PASTED_GREEK, commands


def _all(spellings: str, usual: str) -> dict[str, str]:
    return dict.fromkeys(spellings.split(), usual)


RELATIONS = {"<": "<", r"\le": "<=", "=": "=", r"\ge": ">=", ">": ">"}
SIGNS = ("+", "-")
TIMES, WIDE, BREAK, WORD = r"\cdot", r"\quad", "\\\\", r"\mathrm"
LATTICE = {r"\wedge": "min", r"\vee": "max"}
GAPS = (WIDE, "&", BREAK)
PUNCTUATION = (",", ";", ".")
PAUSES = (*GAPS, *PUNCTUATION)
BIG_OPERATORS = (r"\sum", r"\prod", r"\int")
EXTREMES = {r"\max": "maximum", r"\min": "minimum"}
RANGED = {r"\sum": "sum", r"\prod": "product", **EXTREMES}
NORM = r"\|\|"
TRANSPOSES = (r"\top", r"\intercal", r"\mathsf{T}", r"\mathrm{T}")
BOLD = commands("mathbf boldsymbol bm vec")
BRACKETS = ("()", "[]", r"\{\}")
GROUP = "{}"
DIGITS = frozenset("0123456789")

# These may go without brackets, as in `\ln k`.
LOOSE_FUNCTIONS = commands("ln log exp sin cos tan cot sec csc sinh cosh tanh coth sech csch arcsin arccos arctan")
FUNCTION_COMMANDS = LOOSE_FUNCTIONS | commands("min max erf erfc")
# These need an operand on both sides, and these one after them.
INFIX = frozenset((*RELATIONS, *SIGNS, *PAUSES, *LATTICE, TIMES, "/", ":", r"\in"))
PREFIX = FUNCTION_COMMANDS | {*BIG_OPERATORS}

SYNONYMS = (
    _all(r"\leq \leqslant \leqq ≤ ⩽ ≦", r"\le")
    | _all(r"\geq \geqslant \geqq ≥ ⩾ ≧", r"\ge")
    | _all(r"\coloneqq \eqqcolon \coloneq \triangleq ≔", "=")
    | _all(r"\times \ast * · ⋅ × ∗", TIMES)
    | _all("− – ‐ ‑", "-")
    | _all(r"\div \slash ÷ ∕ ⁄", "/")
    | _all(r"\tfrac \dfrac \cfrac \nicefrac \sfrac", r"\frac")
    | _all(r"\tbinom \dbinom", r"\binom")
    | _all(r"\qquad \hfill", WIDE)
    | _all(r"\cr \newline", BREAK)
    | _all(r"\operatorname \mathup", WORD)
    | _all(r"\textrm \textnormal \textup \textit \textbf \textsf \emph \mbox \hbox", r"\text")
    | _all(r"\mathbbm \mathds", r"\mathbb")
    | _all(r"\ldots \cdots \dotsc \dotsb \dotsm … ⋯", r"\dots")
    | _all(r"\vert \lvert \rvert", "|")
    | _all(r"\Vert \lVert \rVert ‖", r"\|")
    | {r"\lt": "<", r"\gt": ">", r"\lbrace": r"\{", r"\rbrace": r"\}", r"\lbrack": "[", r"\rbrack": "]"}
    | {r"\bgroup": "{", r"\egroup": "}", r"\stackrel": r"\overset", r"\underset": r"\overset"}
    | {"∧": r"\wedge", "∨": r"\vee", "∂": r"\partial", "′": "'"}
    | {"∞": r"\infty", "∑": r"\sum", "∏": r"\prod", "∫": r"\int", "∈": r"\in", "∀": r"\forall", "ℓ": r"\ell"}
    | {"⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil", "ϵ": r"\epsilon", "ϕ": r"\phi", "µ": r"\mu"}
    | {letter: "\\" + name for letter, name in PASTED_GREEK.items() if name in GREEK and letter != "ς"}
)

THIN_SPACES = commands(", : ; > thinspace medspace thickspace enspace space") | {"\\ ", "~"}
# These change how a formula looks and not what it says.
SILENT = commands(
    """! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits displaylimits allowbreak nobreak relax
    qed qedhere mathstrut strut protect xspace negthinspace negmedspace negthickspace begingroup endgroup
    mathop mathbin mathrel mathord mathopen mathclose mathpunct mathinner ensuremath boxed smash mathclap mathllap
    mathrlap lefteqn shoveleft shoveright small footnotesize scriptsize normalsize tiny large Large
    allowdisplaybreaks"""
) | set("\u200b\u2060\ufeff")
SIZES = commands("big Big bigg Bigg middle")
ACCENTS = commands(
    """hat widehat tilde widetilde bar overline underline vec dot ddot check mathbf mathsf mathtt mathcal mathscr mathbb
    mathfrak boldsymbol bm"""
)
# How many arguments each command takes.
ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\overset": 2, r"\sqrt": 1, r"\substack": 1, WORD: 1, r"\mathit": 1}
ARGUMENTS |= dict.fromkeys(ACCENTS | commands("underbrace overbrace"), 1)

# LaTeX's own, so `\providecommand` leaves them as they are.
STANDARD = (
    commands(" ".join(GREEK) + " sum prod int infty lfloor rfloor lceil rceil choose over text")
    | {*RELATIONS, *SYNONYMS, *ARGUMENTS, *FUNCTION_COMMANDS, *SILENT}
) - commands("erf erfc sech csch coloneqq eqqcolon coloneq nicefrac sfrac lt gt bm mathscr")

UNEQUAL = (r"\ne", r"\neq", "≠")
UP_TO_A_CONSTANT = {r"\lesssim": "<=", r"\gtrsim": ">="}
# These join the sides of a chain too. But for those above, their link can only be assumed.
OTHER_RELATIONS = commands(
    "ne neq approx sim simeq ll gg lesssim gtrsim asymp equiv nleq ngeq nless ngtr propto preceq succeq subset subseteq"
) | set("≠≈≪≫")
CONNECTIVES = commands(
    """implies impliedby iff Rightarrow Longrightarrow Leftarrow Longleftarrow Leftrightarrow Longleftrightarrow
    land lor therefore"""
) | set("⇒⇐⇔⟹⟸⟺")

_NOT_A_RELATION = "is not a relation that can be checked; use <, \\le, =, \\ne, \\ge, > or \\lesssim"
ADVICE = {
    **dict.fromkeys(OTHER_RELATIONS | commands("not to in") | {"→"}, _NOT_A_RELATION),
    **dict.fromkeys(
        commands("sup inf"),
        "ranges over a set; declare its variable and state the bound for each value, or bind it with `read`",
    ),
    r"\Pr": "needs a variable that is declared `random`; or bind it, with its argument, by `read`",
    **dict.fromkeys(commands("lim limsup liminf det"), "has no formula here; bind it, with its argument, by `read`"),
    **dict.fromkeys(
        CONNECTIVES, "joins two statements; mark the conclusion, and put the premise in the mark after `given`"
    ),
    **dict.fromkeys((r"\pm", r"\mp", "±"), "has two readings, `+` and `-`; write a relation for each"),
    **dict.fromkeys(GAPS, "stands between two factors; write `\\cdot` if they are multiplied"),
    r"\!": "doubles the bracket of a binomial coefficient, as for a multiset; bind that notation by `read`",
    r"\reflectbox": "or a negative scale mirrors a sign; write the sign that is meant",
    r"\dots": "leaves terms to be guessed; write the sum or the product",
    r"\infty": "can only end a sum or an integral",
    r"\lg": "has two readings, `\\log_2` and `\\log_{10}`",
    "√": "does not show how far it reaches; write `\\sqrt{...}`",
    "|": "has no partner; write `\\left|` and `\\right|`",
    "\ufffd": "stands for bytes that are not UTF-8; save the file as UTF-8",
}
