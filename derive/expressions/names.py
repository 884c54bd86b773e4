"""Plain names such as `beta_hat` or `W_1`, and their usual LaTeX."""

import re
import unicodedata

from derive.errors import InputError

_LOWER = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi"
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"


def _greek_letter(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


# The LaTeX command of each letter, without its backslash, and its character.
LETTERS = {name: _greek_letter(name) for name in f"{_LOWER} omega {_UPPER}".split()} | {
    "varepsilon": "ε",
    "varphi": "φ",
    "vartheta": "ϑ",
    "varrho": "ϱ",
    "ell": "ℓ",
}
ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "dot": "\u0307"}
_COMMANDS = {character: name for name, character in reversed(LETTERS.items())}


def checked_name(name: str) -> str:
    """Return the name with Greek characters spelt out. Names reach LaTeX files and code, so they hold no markup."""
    spelt = "".join(_COMMANDS.get(character, character) for character in name) if isinstance(name, str) else ""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", spelt):
        raise InputError(f"{name!r} is not a name: use letters, digits and underscores, as in 'theta' or 'W_1'")
    return spelt


def _word(word: str, font: str | None = None) -> str:
    if word in LETTERS:
        return rf"\boldsymbol{{\{word}}}" if font else rf"\{word}"
    font = font or ("mathrm" if len(word) > 1 and not word.isdigit() else None)
    return rf"\{font}{{{word}}}" if font else word


def default_label(name: str, bold: bool = False) -> str:
    """The LaTeX of a plain name: `beta_hat_1` is \\hat{\\beta}_{1}."""
    stem, *parts = name.split("_")
    label = _word(stem, "mathbf" if bold else None)
    for accent in (part for part in parts if part in ACCENTS):
        label = rf"\{accent}{{{label}}}"
    label += "".join({"prime": "'", "star": "^{*}"}.get(part, "") for part in parts)
    subscripts = [_word(part) for part in parts if part not in (*ACCENTS, "prime", "star")]
    return f"{label}_{{{','.join(subscripts)}}}" if subscripts else label
