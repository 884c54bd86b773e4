"""𝔼, Var, Cov and the like, with their subscripts and conditions."""

from derive import expressions as e
from derive.binding import customs
from derive.elaboration import arithmetic
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.tex import syntax as s

NAMES = ("expectation", "var", "cov", "corr", "sd")


def moment(
    at: Elaborator, name: str, operands: list[e.Expression], lower: s.Items, given: s.Items, span: s.Span
) -> e.Expression:
    if len(operands) not in {"cov": (1, 2), "corr": (2,)}.get(name, (1,)):
        raise span.error(f"{span.text} does not take {len(operands)} arguments")
    for condition in given:
        if isinstance(condition, s.Chain):
            raise condition.span.error("chalkproof does not handle conditioning on an event", "", UnsupportedError)
        at.conditioned |= at.read(condition).symbols
    if (
        at.subscripts.setdefault(tuple(operands), lower) != lower
        or len({each for each in at.subscripts.values() if each}) > 1
    ):
        raise span.error("chalkproof does not compare moments under different laws", "", UnsupportedError)
    for operand in operands:
        at.moments.append((operand, bool(given), span))
        named = {part.stem for item in lower for part in _averaged(item).walk() if isinstance(part, s.Name)}
        if not any(isinstance(item, s.Chain) for item in lower):
            named -= customs.PARAMETERS  # 𝔼_θ names the law's parameter
        at.averaged += [(symbol, operand) for symbol in operand.symbols if symbol.name in named]
    for law in lower:
        if isinstance(law, s.Chain) and any(s.is_letter(part, *customs.NORMAL) for part in law.members[-1].walk()):
            at.implied += at.statements(law)
    if name == "expectation":
        return e.Expectation(operands[0])
    if any(len(operand.shape) == 2 for operand in operands):
        raise span.error("chalkproof does not handle the variance of a matrix", "", UnsupportedError)
    first, last = (operand if operand.cols is None else operand.T for operand in (operands[0], operands[-1]))
    if name in ("var", "cov"):
        return e.Covariance(first, last)
    deviations = [e.Apply("sqrt", e.Covariance(operand, operand)) for operand in operands]
    if not (first.is_scalar and last.is_scalar):
        raise span.error(f"chalkproof handles {span.text} of scalars only", "", UnsupportedError)
    return (
        deviations[0] if name == "sd" else arithmetic.quotient(at, e.Covariance(first, last), e.Multiply(*deviations))
    )


def _averaged(subscript: s.Syntax) -> s.Syntax:
    """The variables in the subscript of 𝔼_{x ∼ p} or 𝔼_{q(z)}."""
    if isinstance(subscript, s.Chain):
        return subscript.members[0]
    return s.Group(subscript.span, "", subscript.items) if isinstance(subscript, s.Group) else subscript
