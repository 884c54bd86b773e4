"""What the words around a formula say about it. Only English is known; without cues, less is refuted."""

import re
from collections.abc import Iterator


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


SUPPOSES = _words(
    r"if|iff|when|whenever|suppos\w+|assum\w+|such that|so that|satisf\w+|subject to|s\.t|provided|condition\w*"
    r"|constraints?|require\w*|need|want|solve|set|setting|equating|unless|is called|said to be"
)
RESTRICTS = _words(r"if|when|whenever|such that|satisf\w+|case that|case where|unless|subject to|s\.t")
DEFINES = _words(r"let|defin\w+|denot\w+|where|call|called|introduc\w+|consider|instead|now use|redefin\w+|new|another")
CONCLUDES = _words(
    r"conclude|see that|we have|arrive at|shows? that|"
    r"thus|hence|therefore|so|then|gives?|giving|yields?|yielding|get|obtain\w*|find|follows|implies|becomes|leads? to"
    r"|(?:re)?written|(?:re)?write|rewriting|expand\w*|simplif\w+|rearrang\w+|solving|solution|substitut\w+|equivalently"
)
DOUBTS = _words(
    r"not (?:true|hold|equal|the same|generally|in general|necessarily|be possible)|true or false"
    r"|whether|disprove|n't hold"
    r"|if we try|guess|tempting|naively|might (?:think|expect|guess)"
)
APPEALS = _words(r"orthogonal\w*|orthonormal|independen\w+|uncorrelated|commut\w+|diagonal|idempotent|pythagor\w+|null")
APPROXIMATES = _words(r"approximat\w+|taylor|first.order|roughly|asymptotic\w*|in the limit|neglect\w*")
RESCALES = _words(r"up to|ignor\w+|drop\w*|absorb\w*|proportional|omit\w*|discard\w*|rescal\w+|convenience|irrelevant")
SINGLES_OUT = re.compile(
    r"\W*(?:\w+ ){0,4}?(?:minimi[sz]|maximi[sz]|solves|satisf|solution|optim|eigen|orthogonal|orthonormal|unit|centred"
    r"|centered|standardi[sz]|normali[sz]|projection|residual|one.hot|indicator|probabilit|mean|average)",
    re.I,
)
ORTHOGONALITY = _words(r"orthogonal|orthonormal|unitary|svd|singular value|eigen\w*")
SYMMETRY = _words(r"symmetr\w+|covariance|variance|definite|semidefinite|hessian|precision|kernel|gram|projection|psd")

_PROPERTY = re.compile(
    r"symmetric|positive[ -](?:semi[ -]?)?definite|orthogonal(?= matri|;|$)|diagonal(?! (?:entr|elem|of))|idempotent",
    re.I,
)
_COPULA = re.compile(r"\s*,?\s*(?:is|be|are|being|denotes?)\b([^.;,]*)")
_NOUN = re.compile(r"\b(matrix|vector|scalar)\b(?! (?:of ones|product|norm|form|notation))", re.I)


def concludes(cue: str) -> bool:
    """Whether the words lead to a result. In "let …, then …" the later word decides."""
    ends = ([match.end() for match in pattern.finditer(cue)] or [0] for pattern in (CONCLUDES, DEFINES))
    return next(ends)[-1] > next(ends)[-1]


def restricts(cue: str) -> bool:
    """Whether the last few words make a condition of what follows."""
    return bool(RESTRICTS.search(" ".join(cue.split()[-6:]))) and not concludes(" ".join(cue.split()[-3:]))


def last_sentence(prose: str) -> str:
    return re.split(r"(?<=[a-z)\s][.?!])\s+(?=[A-Z*#])", " ".join(prose[-400:].split()))[-1]


def first_sentence(prose: str) -> str:
    return re.split(r"[.?!](?:\s|$)|\n\s*\n", prose[:300])[0]


def _description(before: str, after: str) -> str:
    """The words that describe a symbol: "a symmetric matrix $A$", or "$A$ is symmetric"."""
    ahead = re.search(
        r"(?:\b(?!of\b|with\b|by\b|and\b|to\b|in\b)[A-Za-z-]+[*_}]* +){1,4}$", " ".join(before[-80:].split()) + " "
    )
    behind = _COPULA.match(after)
    said = re.split(" (?:of|with|that|which|whose|if|then) ", behind[1])[0] if behind else ""
    words = f"{ahead[0] if ahead else ''}; {said}"
    return "" if re.search(r"\bno[nt]\b(?!.?singular)", words) else words


def properties(before: str, after: str) -> Iterator[str]:
    words = _description(before, after)
    yield from (found.lower().replace("-", " ") for found in _PROPERTY.findall(words))
    if re.search(r"covariance matrix", words, re.I):
        yield "symmetric"


def noun(before: str, after: str) -> str:
    """ "matrix", "vector" or "scalar", if the prose calls the symbol one."""
    ahead, _, behind = _description(before, after).partition(";")
    found = _NOUN.search(" ".join(ahead.split()[-1:])) or _NOUN.search(behind)
    return found[1].lower() if found else ""
