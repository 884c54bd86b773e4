"""What English words round a formula say about it. In other languages, only the form of a statement counts."""

import re
from enum import Enum, auto
from typing import NamedTuple


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


class Cue(Enum):
    NONE = auto()
    DEFINES = auto()
    SUPPOSES = auto()  # from here on
    RESTRICTS = auto()  # for this sentence
    CONCLUDES = auto()


_CUES = {
    Cue.DEFINES: _words(
        r"let(?! us|'s)|letting|(?:re)?defin(?:e[sd]?|ing|itions?(?! of))|denot\w+|where|here|with(?= ∎?$)|call"
        r"|called|introduc\w+|consider|instead|now use|another|choos\w+|take|taking(?= ∎?$)|put"
        r"|writing(?= ∎?$)|model(?:l?ed)? as"
    ),
    Cue.SUPPOSES: _words(
        r"suppos\w+|assum\w+|such that|satisf\w+|subject to|s\.t|constraints?|conditions?|requir\w+|need|want|solves?"
        r"|set|sets|setting|equat(?:e|ing)|impos\w+|enforc\w+|given(?: that)?(?=\W*$)"
        r"|at (?:the|an?|its) (?:mini|maxi|opti)mum|for (?:what|which)"
    ),
    Cue.RESTRICTS: _words(
        r"if|iff|when|whenever|unless|provided|in (?:the |this )?(?:special |particular )?case"
        r"|for(?= (?:all |any |each )?$)|at(?= $)"
    ),
    Cue.CONCLUDES: _words(
        r"conclud\w+|see that|(?:we|one) (?:\w+ )?ha(?:ve|s)|arriv\w+ at|show[sn]? that|thus|hence|therefore|so|then"
        r"|giving|yield\w*|gets?|obtain\w*|find|follows|impl(?:y|ies|ying)|becomes?|lead\w* to|results? in|rewrit\w+"
        r"|written|expand\w*|simplif\w+|reduces? to|rearrang\w+|solving|solutions?|substitut\w+|plugging"
        r"|gives?|equivalent(?:ly)?|is equal to(?= $)|(?:recogni|reali)[sz]e that"
        r"|consequently|note that|notice that|observe that|fact that|known that|we know|identity|because|since|finally"
    ),
}
_MILD = _words(r"consider|need|want|here|where|instead|now use|another|take|called?|denot\w+|conditions?|sets")
_ANOTHER = _words(r"second|third|other|otherwise|different|alternative\w*|while|whereas|but|however|contrast")
_RESULT = _words(r"thus|hence|therefore|gives|yield\w*|get|obtain\w*|find|follows|implies|arrive at|conclude|solving")
_VARIABLE = re.compile(r"(?:function of|depend\w* on|independent of|involv\w+|terms in|constant in)\s*$")
MARKS_ASSUMPTION = re.compile(r"\W*(?:assum(?:e|ed|ption)|suppose)\b(?:\W*$|:)", re.I)  # in the margin of a row
STANDS = _words(r"throughout|from (?:now|here) on|henceforth|in what follows|in this (?:section|chapter)|assum\w+")
_IF = r"\s*,?\s*(?:if|when|whenever|provided(?: that)?)\s*$"
BEFORE_CONDITION, AFTER_CLAIM = re.compile(_IF), re.compile(f"∎{_IF}")  # "∎ if ∎"
ENTRYWISE = _words(r"(?:entry|element|component).?wise|hadamard|broadcast\w*")
LIMITS = re.compile(r"\s*,?\s*(?:for|when|whenever|if|provided|near)\s+(?!all|any|every|each)[a-z]")  # in words alone
FACTORISES = _words(r"cholesky|factori[sz]ation|\w*decomposition|svd|qr")
_COLUMNS = "orthonormal columns"
FACTORS = {
    _words(r"svd|singular.value"): (_COLUMNS, "diagonal", _COLUMNS),
    _words(r"eigen\w*|spectral"): (_COLUMNS, "diagonal", ""),
    _words(r"qr"): (_COLUMNS, ""),
}
JOINS = re.compile(r"∎\s*,?\s*and\s*$")
NEGATES = re.compile(r"\bnot (?:\w+ )?(?:true|the case|follow|hold|imply|mean) that\W*$", re.I)
PICKS = re.compile(r"\b(?:such that|so that|satisf\w+|solves?)\W*$", re.I)  # what follows is a condition
DENIES = _words(
    r"not (?:true|hold|equal|the same|generally|in general|necessarily|be possible|always)|true or false|whether"
    r"|disprove|\w+n't hold|if we try|guess|tempting|naively|wrong|incorrect|mistake|hypothesis"
    r"|might (?:think|expect|guess|hope)"
)
# The step may then rest on something that no formula states: on how its letters are related, or on any other grounds.
_STRUCTURES = (
    r"orthogonal\w*|orthonormal\w*|independen\w+|uncorrelated|commut\w+|diagonal|idempotent|pythagor\w+|null|symmetr\w+"
    r"|convex\w*|concav\w+|lipschitz|monoton\w+|jensen\w*|markov|stationar\w+|normali[sz]\w+|cent(?:er|r)ed"
    r"|perpendicular|exclusive|disjoint|repeated ind\w+|einstein"
)
_LICENCES = (
    r"approximat\w+|taylor|first.order(?! cond)|roughly|asymptotic\w*|in the limit|neglect\w*|up to|ignor\w+|drop\w*"
    r"|absorb\w*|proportional|omit\w*|discard\w*|rescal\w+|convenience|irrelevant|abus\w+|vanish\w*"
    r"|small|large|modulo|keeping|assuming(?= (?!that\b)[a-z])"
)
APPEALS, LICENCES = _words(f"{_STRUCTURES}|{_LICENCES}"), _words(_LICENCES)
OTHER_LAWS = _words(r"discrete uniform|(?:truncated|half|folded|skew).(?:normal|gaussian)")  # with the same signs
# What follows is then made from a named thing, and is not that thing.
DERIVED = _words(r"(?:gradient|derivative|log\w*|square|negative|inverse) of|tail|survival|cumulative|cdf|unnormali\w+")
DEFINITION = _words(r"defin\w+")
NAMED_RULE = _words(r"bayes\W{0,2}s? (?:rule|theorem|law|formula)|(?:chain|product|sum) rule|law of total probability")
REASONS = _words(r"since|because|as|if|when|where|using|by|from|given|provided|recall\w*|not(?:e|ing)")
SETS_TO_ZERO = re.compile(
    r"\b(?:to|equals?|is|be|at) (?:zero|0|∎)\W|vanish|first.order cond|stationar|critical point|normal equations", re.I
)
OPTIMISES = _words(r"(?:mini|maxi)m(?:i[sz]\w+|um|al)|optim(?:um|al)|closed.form|solution|solv(?:ing|ed)")
# Words that say more of a letter than its shape, and that are not understood.
_SINGLES_OUT = _words(
    r"minimi[sz]\w+|maximi[sz]\w+|solves|satisf\w+|solution|optim\w+|eigen\w+|singular|orthogonal|orthonormal|unitary|unit"
    r"|cent(?:er|r)ed|standardi[sz]ed|normali[sz]\w+|projection|residuals?|one.hot|indicator|inverse|rank|sigmoid"
    r"|logistic|softmax|linear|affine|rotation|permutation|stochastic|triangular|ones|zero|binary"
    r"|perpendicular|uncorrelated|even(?! (?:when|if|though|for))|odd"
)
# Words that say what a letter stands for, and so may tie it to others.
_ROLES = _words(
    r"probabilit\w+|means?|average|expect\w+|variance|deviation|derivative|gradient|hessian|jacobian|density"
    r"|distribution|sum|number|estimat\w+|median|mode"
)
_PROPERTIES = {
    r"(?:skew|anti)[ -]?symmetric": "skew symmetric",
    r"(?<!skew.)(?<!anti.)symmetric|(?:kernel|gram|hessian) matri\w+": "symmetric",
    r"positive[ -]definite|(?:covariance|precision)(?: matri\w+)?(?=\W*(?:;|$))": "positive definite",
    r"positive[ -]semi[ -]?definite": "positive semidefinite",
    r"(?:orthogonal|orthonormal|unitary)(?= matri|\W*$)": "orthogonal",
    r"orthonormal columns": "orthonormal columns",
    r"diagonal(?= matri|\W*$)": "diagonal",
    r"idempotent": "idempotent",
    r"positive(?= (?:real|numb|const|scal|integ)|\W*$)": "positive",
    r"non-?negative(?! def)": "nonnegative",
    r"i\.?i\.?d\.?|independent and identically distributed": "iid",
    r"(?<!linearly )(?<!conditionally )independent(?! (?:of|and id|given|vari|cond))": "independent",
    r"convex(?= function|\W*$)": "convex",
    r"concave(?= function|\W*$)": "concave",
    r"random (?:variable|vector)s?": "random",
}
_AHEAD = re.compile(
    r"(?:\b(?!(?:of|with|by|and|to|in|for|that|if|is|are|let|where|on)\b)[A-Za-z-]+[*_}]* +){1,4}$", re.I
)
_BEHIND = re.compile(
    r"\s*,?\s*(?:also |all |each |both )?(?:is|be|are|being|denotes?|has|have|represents?|(?:the|an?)(?= \w+))"
    r"\b((?:i\.i\.d\.|[^.;:])*)"
)
_NEGATION = re.compile(r"\b(?:not|non(?!.?(?:singular|negative|zero|empty))|never|nor|neither|need\w*|n't)\W")
_NOUN = re.compile(r"\b(matri(?=x|ces)|vector|scalar)\w*\b(?! (?:of ones|product|norm|form|notation|function))", re.I)
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!i\.i\.d)(?<!r\.t)(?<![Ee]q)(?<!cf)[.?!](?=\s|$)|[。？]|\n\s*\n"
)


def sentences(text: str) -> list[str]:
    """The pieces of text between the ends of sentences."""
    return _SENTENCE_END.split(text)


def cue_of(sentence: str) -> Cue:
    """The last cue in the words that lead to a formula. ∎ stands for each formula among them."""
    sentence = " ".join(sentence[-400:].split()) + " "
    found = [(match.end(), cue) for cue, pattern in _CUES.items() for match in pattern.finditer(sentence)]
    end, cue = max(found, key=lambda each: each[0], default=(0, Cue.NONE))
    # "If x is small, ∎" and "setting it to zero, ∎": the comma ends what is supposed.
    is_over = re.search(r"[\w∎].*[,:](?!.*\b(?:and|or)\b)|∎ ?, *$", sentence[end:]) and not re.search(
        r"^\W*$", sentence[end:]
    )
    is_over = is_over and not re.search(r"(?:i\.e\.|that is|namely)\W*(?:∎ and )?$", sentence)
    return Cue.CONCLUDES if cue is Cue.RESTRICTS and is_over else cue


def is_firm(sentence: str) -> bool:
    """Whether its words surely suppose what follows. One may also "consider" or "need" what is then worked out."""
    cues = (match for cue in (Cue.DEFINES, Cue.SUPPOSES, Cue.RESTRICTS) for match in _CUES[cue].finditer(sentence))
    last = max(cues, key=re.Match.end, default=None)
    return last is None or not _MILD.fullmatch(last[0])


def gives_result(sentence: str) -> bool:
    """Whether the last few words announce something that was derived."""
    return bool(_RESULT.search(" ".join(sentence.split()[-7:])))


def names_another(sentence: str) -> bool:
    """Whether it turns to another model or example."""
    return bool(_ANOTHER.search(sentence))


def has_cases(sentence: str) -> bool:
    return bool(_CUES[Cue.RESTRICTS].search(sentence))


def starts_case(sentence: str) -> bool:
    return bool(re.search(r"\bif\s+∎", sentence, re.I))


def names_variable(before: str) -> bool:
    return bool(_VARIABLE.search(before))


class Description(NamedTuple):
    properties: tuple[str, ...]  # in the words that the reader knows
    denied: tuple[str, ...]
    kind: str  # "matrix", "vector", "scalar" or ""
    is_special: bool  # it also says something that is not understood
    has_role: bool  # it says what the letter stands for
    varies: bool  # what follows is taken as a function of it


def description(before: str, after: str) -> Description:
    """What is said in "a symmetric matrix ∎", or in "∎ is symmetric"."""
    phrase = _RESULT.split(before[-80:])[-1]  # "setting it to zero gives ∎" does not describe ∎
    ahead = _AHEAD.search(" ".join(phrase.split()) + " ")
    behind = _BEHIND.match(after)
    said = (
        re.split(r" (?:of|that|which|whose|if|then|so|we|for|to|and (?=the|let|∎))\b|, (?!not|and|\w+ and)", behind[1])[
            0
        ]
        if behind
        else ""
    )
    parts = [ahead[0] if ahead else "", *re.split(r",| but ", said)]
    found = [
        (name, bool(_NEGATION.search(part.lower()[: match.start()] + " ")))
        for part in parts
        for pattern, name in _PROPERTIES.items()
        if (
            match := re.search(
                rf"\b(?:{pattern})",
                part.lower().strip().replace(" and ", "; ") if name == "symmetric" else part.lower().strip(),
            )
        )
    ]
    noun = _NOUN.search(" ".join(parts[0].split()[-1:])) or _NOUN.search(said)
    is_special, has_role = (
        bool(words.search(f"{parts[0]} {said}") or words.match(after.lstrip(" ,"))) for words in (_SINGLES_OUT, _ROLES)
    )
    return Description(
        tuple(name for name, denied in found if not denied),
        tuple(name for name, denied in found if denied),
        noun[1].lower().replace("matri", "matrix") if noun else "",
        is_special,
        has_role,
        names_variable(before),
    )


_SIZED = r"(?:an?|the) (?:[\w-]+ ){0,2}"
_ARRAY = r"\W{0,3}(?:dimensional \W?)?(?:[\w-]+ ){0,3}(?:matrix|vector)"
_SHAPE_BEHIND = re.compile(
    r"∎ ,? ?(?:(?:is|are|be|l(?:ie|ive)s?) in|(?:has|have|(?:is |are )?of) (?:size|shape|dimensions?)"
    rf"|(?:is|be|denotes?) {_SIZED}(?:matrix|vector) (?:in|of (?:size|shape|dimensions?)))$"
)


def gives_shape_behind(before: str, after: str) -> bool:
    """Whether a formula is the shape of the one before it, as in "∎ is an ∎ matrix" or "∎ is in ∎"."""
    before = " ".join(before.split())
    is_noun = re.search(rf"∎ ,? ?(?:is|be|denotes?) {_SIZED}$", f"{before} ") and re.match(_ARRAY, after.strip())
    return bool(is_noun or _SHAPE_BEHIND.search(before))


def gives_length(after: str) -> bool:
    """Whether the formula before these words is the length of a vector."""
    return bool(re.match(r"\W{0,3}dimensional \W?(?:(?!row)[\w-]+ ){0,2}vector\b(?! space)", after.strip()))


def gives_shape_ahead(before: str) -> bool:
    """Whether the formula before this one is its shape, as in "an ∎ matrix ∎"."""
    return bool(re.search(rf"∎{_ARRAY}$", " ".join(before.split())))
