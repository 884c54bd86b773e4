"""What an undefined letter before a bracket is by custom: an operator such as E or σ, a function, or a factor."""

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import Reference, plain_reference
from derive.binding.usage import names_in
from derive.elaboration import binders, places, variables
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.names import LETTERS
from derive.tex import syntax as s


def is_moment_letter(item: s.Syntax) -> bool:
    core = s.core_of(item)
    return (
        isinstance(core, s.Name)
        and s.is_letter(core, customs.EXPECTATION, customs.VARIANCE)
        and core.font in ("bb", "upright")
    )


def _is_expectation(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group | None) -> bool:
    scope, letter = at.scope, reference.letter
    if bracket is None:
        return not (reference.slots or uppers or letter.font or scope.is_defined(customs.EXPECTATION)) and scope.has(
            "moment", ""
        )
    first = s.core_of(bracket.items[0])
    is_loss = (
        bracket.opening == "(" and s.is_letter(first, *customs.WEIGHTS) and not scope.has("random", s.stem_of(first))
    )
    return not is_loss and letter.font != "cal"


def _is_variance(at: Elaborator, reference: Reference, bracket: s.Group) -> bool:
    if at.scope.has("alone", customs.VARIANCE) or reference.letter.font == "cal":
        return False
    is_statistics = any(fact in ("random", "moment") for fact, _ in at.scope.usage)
    return bracket.opening == "[" or is_statistics or bool(names_in(bracket) & customs.RANDOM_SCALARS)


def _is_sigmoid(at: Elaborator, head: s.Syntax, uppers: s.Items, following: s.Syntax, is_number: bool) -> bool:
    key = ("sigma", head.span)
    if not is_number:
        if not (uppers and isinstance(uppers[0], s.Numeral)):
            return True
        # σ²(z) is the sigmoid's square only beside a σ(z).
        return at.scope.has("plainly called", customs.SIGMOID) and at.choose(key, True, False, others=Others.USUAL)
    if uppers and not s.is_mark(uppers[0], "'"):
        return False
    # A bracket right after σ, with no superscript, is still most likely the sigmoid's.
    gap = head.span.source.text[head.span.end : following.span.start]
    is_apart = bool(gap) and "}" not in gap  # that of dσ/dz (z) follows a fraction
    likely = bool(uppers) or not (is_apart or isinstance(following, s.Sup))
    is_sigmoid = at.choose(key, likely, not likely, others=Others.USUAL)
    at.note(f"σ before {s.core_of(following).span.text} is {'the sigmoid' if is_sigmoid else 'a factor'}")
    return is_sigmoid


def _is_statistic(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group) -> bool:
    """D(X), σ²(X) and ρ(X, Y), where X is a scalar."""
    scope, name = at.scope, reference.name
    variables = names_in(bracket) & customs.RANDOM_SCALARS
    if name not in customs.STATISTICS or not variables or scope.has("alone", name) or scope.is_defined(name):
        return False
    is_array = any(scope.has("array", each) or scope.has("matrix", each) or each in scope.forms for each in variables)
    if is_array or len(bracket.items) != 1 + (customs.STATISTICS[name] == "corr") or "‖" in bracket.separators:
        return False
    is_squared = [getattr(each, "digits", "") for each in uppers] == ["2"]
    likely = (
        is_squared
        if name == customs.SIGMOID
        else bool(bracket.items[1:]) or bracket.opening == "[" or scope.has("moment", "")
    )
    return at.choose(("statistic", name), likely, not likely, others=Others.UNUSUAL)


def operator_for(at: Elaborator, head: s.Syntax, reference: Reference, uppers: s.Items, following: s.Syntax) -> str:
    """The operator that a letter stands for, if any."""
    letter, bracket, scope = reference.letter, s.bracket_of(following), at.scope
    is_known = letter.stem in scope.forms or letter.stem in at.frame.arguments
    if is_moment_letter(letter) and (letter.font == "bb" or not is_known):
        return "expectation" if letter.stem == customs.EXPECTATION else "var"
    if s.is_letter(letter, customs.EXPECTATION) and not is_known:
        return "expectation" if _is_expectation(at, reference, uppers, bracket) else ""
    if bracket and not is_known and _is_statistic(at, reference, uppers, bracket):
        return customs.STATISTICS[reference.name]
    if bracket and reference.name == customs.SIGMOID:
        if isinstance(following, s.Sub) and not uppers and at.choose(("softmax",), False, True, others=Others.USUAL):
            at.note("σ is the softmax")
            return "softmax"
        return (
            "sigmoid"
            if _is_sigmoid(at, head, uppers, following, is_known or scope.has("alone", customs.SIGMOID))
            else ""
        )
    is_derived = all(s.is_mark(script, "'") or s.is_inverse(script) for script in uppers)  # Φ′ and Φ⁻¹
    if not bracket or is_known or (uppers and not (is_derived and reference.name in customs.SPECIAL_FUNCTIONS)):
        return ""
    if s.is_letter(letter, customs.VARIANCE):
        return "var" if _is_variance(at, reference, bracket) else ""
    is_plain = (
        len(bracket.children) == 1 and not scope.has("alone", reference.name) and reference.name not in scope.maps
    )
    is_array = scope.has("array valued", reference.name) or letter.font
    cdf = customs.NORMAL_CDF
    has_cdf = scope.has("called", cdf) and not (cdf in scope.forms or cdf in scope.maps or scope.has("alone", cdf))
    if reference.name in customs.NORMAL_PDF and has_cdf and is_plain and not is_array:
        at.note(f"{reference.text} is the standard normal density")
        return "normal_pdf"
    if reference.name in customs.SPECIAL_FUNCTIONS and is_plain and not is_array:
        at.note(f"{reference.text} is the function {customs.SPECIAL_FUNCTIONS[reference.name]}")
        return customs.SPECIAL_FUNCTIONS[reference.name]
    return ""


def special(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group) -> e.Expression | None:
    """O(h), and the eigenvalues and singular values λ_i(A) and σ_max(A)."""
    stem = reference.letter.stem
    if len(bracket.children) > 1 or bracket.opening != "(" or reference.letter.accents:
        return None
    is_free = not (reference.slots or uppers or stem in at.scope.forms or stem in at.scope.maps)
    if stem == customs.SPECTRAL_RADIUS and is_free and not at.scope.has("alone", stem):
        matrix = at.read(bracket.items[0])
        if len(matrix.shape) == 2 and not at.fit(matrix.rows, matrix.cols):
            raise bracket.span.error("this is not square, so ρ is no spectral radius", "", UnsupportedError)
        return e.operation("spectral_radius", at.square(matrix)) if len(matrix.shape) == 2 else None
    if stem in customs.LANDAU and not (uppers or stem in at.scope.forms or at.scope.has("alone", stem)):
        return binders.order(at, reference, bracket)
    if (
        stem not in customs.SPECTRA
        or not reference.slots
        or (variables.is_known(at, reference) and stem not in at.scope.forms)
    ):
        return None
    script, (each, largest, least) = reference.slots[0].item, customs.SPECTRA[stem]
    extreme = {"max": largest, "min": least}.get(s.stem_of(script))
    if not extreme and (at.scope.has("alone", stem, "_") or at.scope.has("alone", reference.name)):
        return None
    matrix = at.read(bracket.items[0])
    if len(matrix.shape) < 2 or len(reference.slots) > 1:
        return None
    matrix = at.square(matrix) if each == "eigenvalues" else matrix
    value = e.Operation(extreme, (matrix,)) if extreme else _one_of(at, each, matrix, script)
    for power in uppers:
        value = e.Power(value, at.read(power))
    return value


def _one_of(at: Elaborator, spectrum: str, matrix: e.Expression, script: s.Syntax) -> e.Expression:
    """Singular values may be counted along either side of the matrix; those past the shorter side are zero."""
    is_open = spectrum == "singular_values" and matrix.rows != matrix.cols
    side = at.choose(("singular values", matrix), None, matrix, matrix.T) if is_open else None
    if side is None:
        return places.entries(at, e.Operation(spectrum, (matrix,)), (script,))
    square = places.entries(at, e.Operation("eigenvalues", (side.T @ side,)), (script,))
    return e.Named("singular_value", e.Apply("sqrt", square), (square.args[-1], matrix), r"\sigma_{#1}(#2)")


def is_unknown_function(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group) -> bool:
    scope, stem, first = at.scope, reference.letter.stem, bracket.items[0]
    is_composed = scope.has("composed", stem) and reference.name not in scope.forms
    if is_composed or reference.name in scope.maps or (reference.name in at.frame.defining and plain_reference(first)):
        return bracket.opening == "("
    is_function = (
        stem in customs.FUNCTIONS and not scope.has("alone", reference.name) and reference.name not in scope.forms
    )
    is_matrix = scope.has("matrix", reference.name) or (stem[0].isupper() and scope.has("array", reference.name))
    is_raised = (
        bool(uppers) and not s.is_mark(uppers[0], "'") and (is_matrix or not is_function or s.is_transpose(uppers[0]))
    )
    is_count = reference.name in at.frame.indices or scope.is_size(reference.name)
    is_word = len(stem) > 1 and stem not in LETTERS
    is_operator = is_word or reference.letter.font in ("upright", "bb", "cal")
    if is_raised or is_count or (bracket.opening != "(" and not (bracket.given or is_operator)):
        return False
    several = len(bracket.children) > 1 or isinstance(first, s.Chain)
    lone = plain_reference(first) is not None or isinstance(first, s.Numeral)
    if variables.is_known(at, reference) and stem not in customs.COEFFICIENTS:
        return (several or (lone and stem in customs.FUNCTIONS | customs.PREDICTIONS)) and at.variable(
            reference
        ).is_scalar
    usual = reference.split(scope.is_index)
    stands_alone = scope.has("alone", usual.name, usual.form)
    if stem in customs.COEFFICIENTS and stands_alone and len(bracket.items) <= 2 and not bracket.given:
        return False  # α(u, v), a multiple of an inner product
    is_variable = stands_alone or scope.has("array", usual.name, usual.form)
    return (
        several
        or lone
        or is_operator
        or (stem in customs.FUNCTIONS | customs.ORDERS | {customs.EXPECTATION} and not is_variable)
    )
