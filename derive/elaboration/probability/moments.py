"""𝔼, Var, Cov and the like, with their subscripts and conditions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import index_name, plain_reference, spoken
from derive.binding.usage import names_in
from derive.elaboration import arithmetic, binders
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import laws, probabilities
from derive.elaboration.probability.formula import within
from derive.elaboration.probability.outcomes import outcomes
from derive.errors import UnsupportedError
from derive.expressions.building import times, transpose
from derive.expressions.names import LETTERS
from derive.tex import syntax as s

NAMES = ("expectation", "var", "cov", "corr", "sd")


def _laws_in(lower: s.Items) -> list[tuple[s.Items, s.Syntax | None]]:
    """The parts of a subscript, each as its variables and its law. Either may be left out."""
    found: list[tuple[s.Items, s.Syntax | None]] = []
    if len(lower) > 1 and s.stem_of(lower[0]) and all(map(s.bracket_of, lower[1:])):
        return [((), s.row_of(lower))]
    for item in lower:
        if isinstance(item, s.Chain) and item.relations[:1] in (("~",), ("iid",)):
            names = s.unbracketed(item.members[0])
            loose = found.pop()[0] if found and found[-1][1] is None else ()
            found.append(((*loose, *(names.items if isinstance(names, s.Group) else (names,))), item.members[1]))
        elif s.bracket_of(item) and found and found[-1][1] and not found[-1][0]:
            found[-1] = (), s.row_of((*s.factors_of(found[-1][1]), item))
        elif s.stem_of(s.factors_of(item)[0]) in customs.DENSITIES:
            found.append(((), item))
        elif isinstance(item, s.Group) and item.given:
            found.append(
                (
                    item.items,
                    s.Factors(
                        item.span,
                        (
                            s.Name(item.span, e.MODEL),
                            s.Group(item.span, "(", item.items, item.given, ")", item.separators),
                        ),
                    ),
                )
            )
        else:
            loose = found.pop()[0] if found and found[-1][1] is None else ()
            found.append(((*loose, item), None))
    return found


@contextmanager
def over(at: Elaborator, head: s.Syntax) -> Iterator[None]:
    """Bind the letters that a subscript averages over, where they would otherwise be a member or a definition."""
    names: list[s.Syntax] = []
    for variables, law in _laws_in(s.scripts_of(head)[0]) if s.operator_of(head) in NAMES else ():
        bracket = s.bracket_of(s.factors_of(law)[-1]) if law else None
        names += variables if variables and law else bracket.items if bracket else ()
    found = [(name, plain_reference(name)) for name in names]
    hidden = [
        name for name, reference in found if reference and (reference.slots or at.scope.is_defined(reference.name))
    ]
    with binders.binding(at, hidden):
        yield


def averaged(body: e.Expression, weight: e.Expression) -> e.Expression:
    """Under a law, or under a density that has only a formula."""
    inner = weight
    while isinstance(inner, e.Named):
        point, inner = inner.arguments[:1], inner.body
    if isinstance(inner, e.Probability | e.Density):
        return e.Average(body, weight)
    if inner is weight or not (point and isinstance(point[0], e.Symbol)):
        raise UnsupportedError(f"{weight} is not the law of a variable")
    return e.Integral(times(weight, body), point[0])


def covariance_from(
    mean: Callable[[e.Expression], e.Expression], left: e.Expression, right: e.Expression
) -> e.Expression:
    return e.Bracket(mean(times(left, transpose(right))) - times(mean(left), transpose(mean(right))))


def _weights(at: Elaborator, lower: s.Items, operands: list[e.Expression], span: s.Span) -> list[e.Expression]:
    """Outermost first. None of them, where the subscript only gives the model's law a name."""
    used, found = frozenset[e.Symbol]().union(*(operand.symbols for operand in operands)), []
    for variables, law in _laws_in(lower):
        if law is not None and (variables or len(s.factors_of(law)) > 1):
            variable = at.read(variables[0]) if len(variables) == 1 else None
            if not variables and laws.is_law(at, law) and not getattr(s.factors_of(law)[-1], "given", ()):
                others = [symbol for symbol in used if symbol.name not in names_in(law)]
                if len(others) != 1:
                    raise law.span.error(
                        "this law does not name its variable", r"Write it as in x \sim ….", UnsupportedError
                    )
                variable = others[0]
            weight = laws.weight(at, law, variable, variables) if _is_known(at, law) else None
        elif law is not None:
            weight = probabilities.weight(at, law)
            if isinstance(weight, e.Probability) and probabilities.ANY_VALUE in weight.symbols:
                usual = [x for x in sorted(used, key=str) if x.name in customs.RANDOM or len(used) == 1]
                weight = (
                    e.Probability(
                        tuple(e.Takes(x, x) for x in usual), (), weight.measure, weight.parameters, weight.label
                    )
                    if usual
                    else None
                )
        else:
            weight = None
        if weight is None and all(map(plain_reference, variables)):
            names = {at.scope.name_of(plain_reference(name)) for name in variables}  # type: ignore[arg-type]
            symbols = sorted(
                (x for x in used if x.name in names and (law or x.name not in customs.PARAMETERS)), key=str
            )
            at.chance.averaged.update(symbols)
            idle = names - {x.name for x in used} if within(e.Probability, *operands) else set()
            if symbols and len(symbols) + len(idle) == len(names) and not any(map(at.scope.is_defined, idle)):
                weight = e.Probability(tuple(e.Takes(x, x) for x in symbols), label="")
        at.chance.letters |= {s.stem_of(law)} if law else set()
        if weight is None or (law is not None and not _is_known(at, law)):
            at.chance.subscripts.add(spoken(law) if law is not None else "".join(map(spoken, variables)))
        found += [weight] if weight is not None else []
    at.chance.has_plain_moment |= not lower
    # Authors drop a letter such as θ or D from line to line, but a number or a word tells two laws apart.
    is_labelled = any(
        name.isdigit() or name in customs.INDICES or (len(name) > 3 and name not in LETTERS)
        for name in at.chance.subscripts
    )
    are_two = len(at.chance.letters & set(customs.MODELS)) > 1  # p and π may name one law, but hardly side by side
    if are_two or len(at.chance.subscripts) + (is_labelled and at.chance.has_plain_moment) > 1:
        raise span.error("chalkproof does not know how the laws in these subscripts differ", "", UnsupportedError)
    return found


def _is_known(at: Elaborator, law: s.Syntax) -> bool:
    head = s.factors_of(law)[0]
    return laws.is_law(at, law) or (
        s.stem_of(head) in (*customs.DENSITIES, *customs.OTHER_DENSITIES) and plain_reference(head) is not None
    )


def moment(
    at: Elaborator, name: str, operands: list[e.Expression], lower: s.Items, conditions: s.Items, span: s.Span
) -> e.Expression:
    if len(operands) not in {"cov": (1, 2), "corr": (2,)}.get(name, (1,)):
        raise span.error(f"{span.text} does not take {len(operands)} arguments")
    is_beside_sum = any(s.operator_of(part) == "sum" for part in at.frame.formula.walk())
    is_optimised = any(s.operator_of(part) in ("max", "argmax", "min", "argmin") for part in at.frame.formula.walk())
    is_data = (
        (is_beside_sum or is_optimised)
        and len(operands[0].shape) == 1
        and not any(fact == "random" for fact, _ in at.scope.usage)
    )
    is_indexed = any(index_name(item) == index.name for item in lower for index in operands[0].free_indices)
    if (is_indexed and not at.frame.indices) or (is_data and at.choose(("sample",), False, True, cost=5)):
        raise span.error(
            "chalkproof does not take this over the entries of a sample", "Write the sum.", UnsupportedError
        )
    at.chance.is_used = True
    given = tuple(part for item in conditions for part in outcomes(at, [item], s.stem_of(item) in customs.EVENTS))
    weights = _weights(at, lower, operands, span)
    if given and all(
        isinstance(x, e.Probability) and (x.measure, x.parameters) == (e.MODEL, ()) and set(x.given) <= set(given)
        for x in weights
    ):
        weights = []
    if given and weights:
        raise span.error("chalkproof takes a law in the subscript or a condition, and not both", "", UnsupportedError)
    at.chance.moments += [] if weights else [(operand, span) for operand in operands]

    def mean(operand: e.Expression) -> e.Expression:
        plain = e.ConditionalMean(operand, given) if given else e.Expectation(operand)
        return reduce(averaged, weights[::-1], operand) if weights else plain

    def covariance(left: e.Expression, right: e.Expression) -> e.Expression:
        if weights:
            return covariance_from(mean, left, right)
        return e.ConditionalCovariance(left, right, given) if given else e.Covariance(left, right)

    return mean(operands[0]) if name == "expectation" else _spread(at, name, operands, covariance, span)


def _spread(
    at: Elaborator, name: str, operands: list[e.Expression], covariance: Callable[..., e.Expression], span: s.Span
) -> e.Expression:
    if any(len(operand.shape) == 2 for operand in operands):
        raise span.error("chalkproof does not handle the variance of a matrix", "", UnsupportedError)
    first, last = (operand if operand.cols is None else operand.T for operand in (operands[0], operands[-1]))
    if name in ("var", "cov"):
        return covariance(first, last)
    if not (first.is_scalar and last.is_scalar):
        raise span.error(f"chalkproof handles {span.text} of scalars only", "", UnsupportedError)
    deviations = [e.Apply("sqrt", covariance(operand, operand)) for operand in operands]
    return deviations[0] if name == "sd" else arithmetic.quotient(at, covariance(first, last), e.Multiply(*deviations))
