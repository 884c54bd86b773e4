"""A fit as terminal text, as Markdown for a notebook, and as JSON."""

import re
import textwrap
from typing import TYPE_CHECKING, Any

import derive
from numeric.fitting.formulas import theta
from numeric.wording import counted

if TYPE_CHECKING:
    from numeric.fitting.result import Attempt, Fit

_TITLES = {"ols": "Least squares", "ridge": "Ridge regression", "lasso": "Lasso", "logistic": "Logistic regression"}
_FEW_DIGITS = 10
_MOST_NAMED = 20
_IN_LATEX = str.maketrans({"θ": r"\theta", "ⱼ": "_j", "−": "-", "α": r"\alpha", "≠": r"\ne", "≤": r"\le"})
_SHORT_FORMULA = re.compile(r" [=≠≤−+] |diag\(.*?\)| sign")  # where a line must not break


def as_text(fit: "Fit", width: int) -> str:
    def wrapped(text: str, lead: str = "") -> str:
        text = _SHORT_FORMULA.sub(lambda match: match[0].replace(" ", "\xa0"), _printable(text))
        lines = textwrap.fill(
            text,
            width,
            break_on_hyphens=False,
            break_long_words=False,
            initial_indent=lead,
            subsequent_indent=" " * len(lead),
        )
        return lines.replace("\xa0", " ")

    head = [
        ("Objective", f"E(θ) = {derive.text(fit.formulas.objective)}"),
        ("where", _symbols(fit)),
        ("Derived", _derived(fit, typeset=False)),
        ("Direct solve", fit.direct.method),
    ]
    call = "scikit-learn  " + (fit.scikit_learn.call or "not run").replace("\n", "\n" + " " * 14)  # code is not wrapped
    rows = [[_printable(cell) for cell in row] for row in _table(fit)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip() for name, *cells in rows]
    sections = [[wrapped(_title(fit))], [*(wrapped(text, f"{lead:14}") for lead, text in head), call], table]
    return "\n\n".join("\n".join(lines) for lines in [*sections, [wrapped(note, "") for note in _notes(fit)]])


def as_markdown(fit: "Fit") -> str:
    header, *rows = ("| " + " | ".join(map(_escaped, row)) + " |" for row in _table(fit))
    table = [header, "|:--" + "|--:" * (len(_table(fit)[0]) - 1) + "|", *rows]
    return "\n\n".join(
        [
            f"**{_escaped(_title(fit))}**",
            f"$$E({derive.latex(theta)}) = {derive.latex(fit.formulas.objective)}$$",
            f"where {_escaped(_symbols(fit))}.",
            f"- Derived: {_derived(fit, typeset=True)}\n- Direct solve: {fit.direct.method}\n- scikit-learn:",
            f"```python\n{fit.scikit_learn.call or '# not run'}\n```",
            "\n".join(table),
            *map(_escaped, _notes(fit)),
        ]
    )


def as_json(fit: "Fit") -> dict[str, Any]:
    def attempt(item: "Attempt", key: str = "coefficients") -> dict[str, Any]:
        values = None if item.values is None else item.values.tolist()
        return {key: values, "agreement": item.agreement, "cause": item.cause or None}

    formulas = fit.formulas
    if formulas.solution is None:
        derived = {"gradient": derive.latex(formulas.gradient), **attempt(fit.derived, "violations")}
    else:
        derived = {"formula": derive.latex(formulas.solution), **attempt(fit.derived)}
    return {
        "coefficients": fit.coefficients.tolist(),
        "unique": fit.unique,
        "names": fit.names,
        "digits": fit.digits.tolist(),
        "errors": fit.direct.errors.tolist(),
        "dependent": fit.dependent,
        "rank": fit.direct.rank,
        "rows": len(fit.data.samples.y),
        "model": fit.model.name,
        "alpha": fit.model.alpha,
        "classes": list(fit.data.classes) or None,
        "objective": derive.latex(formulas.objective),
        "method": fit.direct.method,
        "derived": derived,
        "scikit_learn": {"call": fit.scikit_learn.call, **attempt(fit.scikit_learn)},
        "scikit_learn_defaults": {"call": fit.defaults.call, **attempt(fit.defaults)},
        "notes": _notes(fit),
    }


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def _escaped(text: str) -> str:
    """Users' names stay text. A notebook finds mathematics before it reads Markdown, so a dollar sign needs a span."""
    return re.sub(r"[\\`*_\[\]<>|&~#!]", r"\\\g<0>", _printable(text)).replace("$", "<span>&#36;</span>")


def _named(names: list[str] | tuple[str, ...]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")


def _title(fit: "Fit") -> str:
    features = _named(fit.data.features) or "a constant"
    return f"{_TITLES[fit.model.name]} of {fit.data.target} on {features}: {counted(len(fit.data.samples.y), 'row')}"


def _symbols(fit: "Fit") -> str:
    model = fit.model
    parts = [f"X has {'a column of ones and ' * model.intercept}the features"]
    if model.degree > 1:
        parts[0] += f" to the powers 1 to {model.degree}"
    if fit.data.classes:
        parts.append("y is 0 for {!r} and 1 for {!r}".format(*fit.data.classes))
    if model.alpha:
        parts.append(f"α = {model.alpha:.15g}")
    if model.alpha and model.intercept:
        parts.append(
            "D = diag(0, 1, …, 1) leaves the intercept free" if model.free_intercept else "the intercept is penalised"
        )
    return "; ".join(parts)


def _derived(fit: "Fit", typeset: bool) -> str:
    def maths(text: str) -> str:
        return "${}$".format(text.translate(_IN_LATEX).replace(" sign(", r" \operatorname{sign}(")) if typeset else text

    show, g = (derive.latex, r"\mathbf{g}") if typeset else (derive.text, "g")
    if fit.formulas.solution is not None:
        return maths(f"{show(theta)} = {show(fit.formulas.solution)}")
    gradient = show(fit.formulas.gradient)
    if fit.model.name != "lasso":
        return f"no closed form. At the minimum, {maths(f'{gradient} = 0')}"
    return (
        f"no closed form. With {maths(f'{g} = {gradient}')}, the minimum has {maths('gⱼ = −α sign(θⱼ)')} "
        f"where {maths('θⱼ ≠ 0')}, and {maths('|gⱼ| ≤ α')} elsewhere"
        + f"; for the intercept, {maths('gⱼ = 0')}"
        * fit.model.free_intercept
    )


def _table(fit: "Fit") -> list[list[str]]:
    """The direct solve shows the digits that are sure; the others, those that agree and two more."""
    closed = fit.formulas.solution is not None
    rows = [
        ["", "direct solve", "derived formula" if closed else "condition off by", "digits", "scikit-learn", "digits"]
    ]
    for k, name in enumerate(fit.names):
        value, sure, error = fit.coefficients[k], fit.digits[k], fit.direct.errors[k]
        row = [name, f"{value:.{sure}g}" if sure else f"0 ± {abs(value) + error:.0e}"]
        for attempt, is_coefficient in ((fit.derived, closed), (fit.scikit_learn, True)):
            shown = min(attempt.digits[k] + 2, 15) if is_coefficient and sure and value else 2
            row += (
                ["none", ""]
                if attempt.values is None
                else [f"{attempt.values[k] + 0:.{shown}g}", str(attempt.digits[k])]
            )
        rows.append(row)
    return rows


def _notes(fit: "Fit") -> list[str]:
    notes = list(fit.data.notes)
    if not fit.unique:
        rows, width = len(fit.data.samples.y), len(fit.coefficients)
        few = f"There are {counted(rows, 'row')} for {width} coefficients. " if rows < width else ""
        notes.append(
            f"The fit is not unique. {few}These columns are collinear or constant: {_named(fit.dependent)}. "
            f"The direct solve gives the solution of minimum norm{', the intercept aside' * fit.model.intercept}."
        )
    if (least := min(fit.digits[fit.digits > 0], default=_FEW_DIGITS)) < _FEW_DIGITS:
        notes.append(f"The direct solve is sure of as few as {counted(int(least), 'digit')} here, and shows no more.")
    closed = fit.formulas.solution is not None
    estimator = fit.defaults.call.rpartition("\n")[2].partition(".fit(")[0]
    for subject, attempt in (
        ("The derived formula agrees" if closed else "The derived condition holds", fit.derived),
        ("scikit-learn agrees", fit.scikit_learn),
        (f"With its defaults, {estimator or 'scikit-learn'} agrees", fit.defaults),
    ):
        if attempt.values is None:
            notes.append(f"{subject.rpartition(' ')[0]} gives no result: {attempt.cause}")
        else:
            notes.append(
                f"{subject} to {counted(attempt.agreement, 'digit')}{f': {attempt.cause}' if attempt.cause else '.'}"
            )
    return notes
