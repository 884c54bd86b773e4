"""Named laws, after ∼ and as densities."""

import dataclasses
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import plain_reference
from derive.elaboration import arithmetic, places
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import probabilities
from derive.elaboration.probability.outcomes import outcomes
from derive.errors import ShapeError, UnsupportedError
from derive.expressions.building import filled, number
from derive.expressions.laws import Family
from derive.expressions.laws.continuous import Beta, Dirichlet
from derive.expressions.names import LETTERS
from derive.expressions.randomness import is_variable
from derive.expressions.sizes import describe
from derive.tex import syntax as s

_LONGEST_NAME = 12  # letters, where they stand apart in italics


class Written(NamedTuple):
    """A law as it was written, before anything is read."""

    rows: tuple[str, ...]  # of the table; more than one where authors differ
    point: s.Syntax | None
    parameters: s.Items
    length: int  # how many factors it takes
    span: s.Span


def _spelling(heads: s.Items) -> str:
    cores = [s.core_of(head) for head in heads]
    if any(not isinstance(core, s.Name | s.Operator) or getattr(core, "accents", ()) for core in cores) or cores[
        :-1
    ] != list(heads[:-1]):
        return ""
    words = (getattr(core, "words", "") or getattr(core, "stem", "") or core.name for core in cores)  # type: ignore[attr-defined]
    return re.sub("[^a-z]", "", "".join(words).lower())


@lru_cache(1024)
def _rows_spelt(spelling: str) -> tuple[str, ...]:
    return tuple(row.name for row in e.LAWS.values() if spelling in row.spellings)


def written(at: Elaborator, items: s.Items, is_expected: bool) -> Written | None:
    """Where no law `is_expected`, one needs a point and a name that could be nothing else."""
    end = next((place for place, item in enumerate(items[:_LONGEST_NAME]) if s.bracket_of(item)), None)
    heads, bracket = (items[:end], s.bracket_of(items[end])) if end is not None else (items, None)
    if not heads or not (bracket or is_expected) or not (spelling := _spelling(heads)):
        return None
    lower, uppers = s.scripts_of(heads[-1])
    spelling += "squared" * (spelling == "chi" and uppers == (s.Numeral(heads[0].span, "2"),))
    rows = _rows_spelt(spelling)
    if not rows or (uppers and rows != ("chi-squared",)):
        return None
    first, given = (bracket.items, bracket.given) if bracket else ((), ())
    if rows == ("uniform",) and bracket and bracket.opening == "{":
        return None  # it is discrete
    is_dimension = all(isinstance(part, s.Numeral | s.Terms) or s.stem_of(part) not in ("", "c") for part in lower)
    if not is_dimension or (is_expected and bracket and items[end or 0] is not bracket):
        return None  # a truncated law, another form of it, or a function of it
    core = s.core_of(heads[0])
    is_normal = s.is_letter(core, *customs.NORMAL) and len(heads) == 1
    if is_normal and len(first) == 3:
        first, given = first[:1], first[1:]
    has_freedom = rows[0] in ("chi-squared", "Student's t")
    point, parameters = (first[0], given) if given and len(first) == 1 else (None, first)
    parameters = tuple(x.members[1] if isinstance(x, s.Chain) and x.relations == ("=",) else x for x in parameters)
    if has_freedom and lower:
        if not (is_expected or given) and len(first) == 1:
            point, parameters = first[0], ()
        parameters = (s.joined_digits(lower), *parameters)
    if not is_expected:
        letters = "".join(map(s.stem_of, heads))
        if len(heads) > 1 and not (len(heads) > 2 and letters.istitle()):
            return None  # a product, such as b𝔼[y | z]
        is_word = len(spelling) > 1 and (
            getattr(core, "stem", "") not in LETTERS or has_freedom or s.stem_of(core) == "Gamma"
        )
        is_clear = (
            is_normal or is_word or getattr(core, "font", "") == "cal" or (spelling == "t" and len(parameters) == 3)
        )
        is_taken = (
            len(heads) == 1
            and (reference := plain_reference(heads[0]))
            and any(key[0] == reference.name for key in at.scope.functions)
        )
        if (
            point is None
            or not is_clear
            or is_taken
            or s.operator_of(heads[0]) == "log"
            or (lower and not has_freedom and not is_normal)
        ):
            return None
    rows = ("Bernoulli",) if spelling == "b" and len(parameters) == 1 else rows
    rows = ("categorical",) if rows == ("multinomial",) and len(parameters) == 1 else rows
    length = len(heads) + bool(bracket)
    return Written(rows, point, parameters, length, items[0].span.to(items[length - 1].span))


def _parameter(at: Elaborator, item: s.Syntax) -> e.Expression:
    value = at.read(item)
    # The k of χ²ₖ stands as a subscript, but is no index.
    return e.Symbol(value.name) if isinstance(value, e.Index) and value.name not in at.frame.indices else value


def _in_order(at: Elaborator, name: str, values: list[e.Expression], found: Written) -> list[e.Expression]:
    if name == "Student's t" and len(values) == 1:
        return [*values, number(0), number(1)]
    if (
        name == "Student's t"
        and len(values) == 3
        and s.stem_of(found.parameters[0]) not in customs.FREEDOMS
        and s.stem_of(found.parameters[2]) in customs.FREEDOMS
    ):
        is_precision = s.stem_of(found.parameters[1]) in customs.PRECISIONS
        return [values[2], values[0], _meaning(values[1], e.Inverse(values[1])) if is_precision else values[1]]
    if (
        name == "multinomial"
        and len(values) == 2
        and (values[0].shape or s.stem_of(found.parameters[1]) in customs.SAMPLE_SIZES)
    ):
        return values[::-1]
    return values[::-1] if name == "Wishart" and values[-1].shape else values


def _meaning(shown: e.Expression, meant: e.Expression) -> e.Expression:
    return e.Named("parameter", meant, (shown,), "#1")


def _last_parameter(at: Elaborator, row: type[Family], value: e.Expression, item: s.Syntax) -> e.Expression:
    """Authors differ on rate or scale, and on variance or deviation. Its letter tells which is likelier."""
    stem = s.stem_of(item) if plain_reference(item) else ""
    if "the scale" in row.readings:
        is_told = any(s.stem_of(part) in customs.RATES | customs.SCALES for part in item.walk()) and (
            stem in customs.SCALES or any(s.stem_of(part) in customs.RATES for part in item.walk())
        )
        likely = stem in customs.SCALES and row.name == "gamma"
        is_told &= likely or stem not in customs.SCALES
        others = Others.UNUSUAL | Others.SLOPPY if is_told else Others.UNUSUAL
        meaning = "the scale" if at.choose(("scale", row.name), likely, not likely, others=others) else ""
        at.note(f"{value} is {meaning or 'the rate'} of the {row.name} law")
    elif "the standard deviation" in row.readings and stem == customs.SIGMOID and value.is_scalar:
        meaning = at.choose(("deviation",), "", "the standard deviation", others=Others.USUAL | Others.SLOPPY)
        meaning = meaning or at.choose(("deviation", "alone"), "", "the standard deviation", others=Others.UNUSUAL)
        at.note(f"{value} is {meaning or 'the variance'}")
        at.implied += [e.Relation(value, ">", number(0))] if meaning else []
    else:
        meaning = ""
    return _meaning(value, row.readings[meaning](value)) if meaning else value


def law_for(at: Elaborator, found: Written, value: e.Expression | None) -> tuple[e.Law, e.Expression | None]:
    """The law, and the value with the sizes that they give each other."""
    name = at.choose(("law", *found.rows), *found.rows, others=Others.UNUSUAL) if found.rows[1:] else found.rows[0]
    row, values = e.LAWS[name], _in_order(at, name, [_parameter(at, item) for item in found.parameters], found)
    if found.rows[1:]:
        at.note(f"the {found.rows[0]} law counts from {int(name == found.rows[0])}")
    if len(values) != len(dataclasses.fields(row)):
        wanted = len(dataclasses.fields(row))
        raise found.span.error(
            f"the {name} law takes {wanted} parameter{'s' * (wanted > 1)}, not {len(values)}", "", UnsupportedError
        )
    if name in ("normal", "Student's t"):
        value, values[-2], values[-1] = _centred(at, value, values[-2], values[-1])
    elif name in ("Dirichlet", "categorical", "multinomial") and values[-1].is_scalar:
        raise ShapeError(f"the {name} law takes a vector, and {values[-1]} is a scalar")
    values[-1] = _last_parameter(at, row, at.current(values[-1]), found.parameters[-1])
    values = [at.square(each) if len(each.shape) == 2 else each for each in values]
    if value is not None and value.shape:
        at.fit_axes(value.axes, row(*map(at.current, values)).axes())
    return e.Law(name, tuple(map(at.current, values))), value and at.current(value)


def _centred(at: Elaborator, value: e.Expression | None, centre: e.Expression, spread: e.Expression) -> tuple:
    """A 0 takes any shape. A claim must have its I, but what is given need not."""
    if value is not None:
        value, centre = at.alike((value, centre))
    rows = value.rows if value is not None else centre.rows or spread.rows
    if rows is not None:
        centre = filled(0, (rows, None)) if arithmetic.is_zero(centre) else centre
        others = Others.NEEDED if at.frame.formula in at.scope.hypotheses else Others.SLOPPY
        if spread.is_scalar and at.choose(("isotropic",), False, True, others=others, cost=3):
            spread = e.Multiply(spread, e.Identity(rows))
        at.fit_axes(spread.axes, (rows, rows))
    return value and at.current(value), at.current(centre), at.current(spread)


def beta_function(at: Elaborator, items: s.Items) -> tuple[e.Expression, int] | None:
    """B(a, b), and the B(α) of Dirichlet's law."""
    bracket, name = s.bracket_of(items[1]), s.stem_of(items[0])
    is_free = name not in at.scope.forms and not at.scope.is_defined(name) and not at.scope.has("alone", name)
    if not (
        s.is_letter(items[0], *customs.BETA_FUNCTIONS)
        and is_free
        and bracket
        and not bracket.given
        and len(bracket.items) <= 2
    ):
        return None
    values = tuple(map(at.read, bracket.items))
    if [len(value.shape) for value in values] not in ([0, 0], [1]):
        return None
    row: Callable[..., Beta | Dirichlet] = Beta if values[1:] else Dirichlet
    at.note(f"{name} is the beta function")
    return e.Named(
        name, e.Apply("exp", row(*values).log_beta), values, f"B({', '.join(('#1', '#2')[: len(values)])})"
    ), 2


def density(at: Elaborator, items: s.Items) -> tuple[e.Expression, int] | None:
    """The value of 𝒩(x | μ, Σ) and the like, and how many factors it takes."""
    found = written(at, items, is_expected=False)
    if found is None or found.point is None:
        return None
    point = at.read(found.point)
    if found.rows == ("categorical",) and isinstance(point, e.Index):
        return places.entries(at, at.read(found.parameters[0]), (found.point,)), found.length
    return e.Density(*law_for(at, found, point)), found.length


def weight(at: Elaborator, item: s.Syntax, variable: e.Expression | None = None, names: s.Items = ()) -> e.Expression:
    """A law as a weight: named or not, with its point or without."""
    items = s.factors_of(s.unbracketed(item))
    if found := probabilities.weight(at, s.row_of(items), names):
        return found
    named = written(at, items, is_expected=True)
    if named is None or named.length < len(items):
        vector = at.read(item) if plain_reference(item) or s.operator_of(items[0]) == "softmax" else None
        if vector is not None and vector.is_scalar and at.scope.has("form:_", s.stem_of(item)):
            raise ShapeError(f"{vector} has entries, so it is a vector")
        if vector is None or len(vector.shape) != 1:
            raise item.span.error("chalkproof does not know this distribution", "", UnsupportedError)
        return e.Density(e.Law("categorical", (vector,)), e.Symbol("outcome", vector.rows), False)
    has_point = named.point is not None and not isinstance(named.point, s.Mark)
    law, point = law_for(at, named, variable or (at.read(named.point) if has_point else None))  # type: ignore[arg-type]
    return e.Density(law, point or e.Symbol("outcome", *law.family.axes()), point is not None)


def is_law(at: Elaborator, item: s.Syntax) -> bool:
    found = written(at, s.factors_of(item), is_expected=True)
    return found is not None and found.length == len(s.factors_of(item)) > 1


def with_conditions_joined(chain: s.Chain) -> s.Chain:
    """`x | z = k ∼ law` is parsed as a chain of three members."""
    match chain.members, chain.relations:
        case (s.Group(opening="", given=(*others, last)) as first, value, *rest), ("=", "~" | "iid" | "ind", *_):
            first = dataclasses.replace(first, given=(*others, s.equation(last, value)))
            return s.Chain(chain.span, (first, *rest), chain.relations[1:], chain.where)
    return chain


def titled(at: Elaborator, chain: s.Chain) -> list[e.Statement] | None:
    """`Q: X ∼ law` gives the law a name."""
    match chain.members, chain.relations:
        case (s.Group(opening="", separators=(":",), items=(title,), given=(subject,)), item), ("~",):
            name, found = plain_reference(title), written(at, s.factors_of(item), is_expected=True)
            if name and found and name.letter.stem in customs.DENSITIES:
                law, variable = law_for(at, found, at.read(subject))
                assert variable is not None
                measure = probabilities.measure_named(at, name)[0]
                at.chance.titled[measure], at.chance.is_used = (variable, law), True
                return law_of(at, variable, item, (), subject) if measure == e.MODEL else list(law.family.requires())
    return None


def law_of(
    at: Elaborator, variable: e.Expression, item: s.Syntax, conditions: s.Items, name: s.Syntax
) -> list[e.Statement]:
    """What `variable | conditions ∼ item` says."""
    at.chance.is_used, given, items = True, outcomes(at, conditions), s.factors_of(item)
    if isinstance(item, s.Group) and len(item.items) == 2 and not given:  # only its mean and covariance
        variable, mean, covariance = _centred(at, variable, *map(at.read, item.items))
        first, second = e.Expectation(variable), e.Covariance(variable, variable)
        return [e.Random(variable), e.Relation(first, "=", mean), e.Relation(second, "=", covariance)]
    found = written(at, items, is_expected=True)
    if found is None or found.length < len(items):
        return _drawn(at, variable, item, name)
    if found.rows[0] in ("categorical", "multinomial") and variable.is_scalar and len(found.parameters) == 1:
        return _label(at, variable, at.read(found.parameters[0]), given)
    if variable.cols is None and variable.rows is not None and found.rows[0] not in _OF_ARRAYS:
        return _entry_by_entry(at, variable, found, given)
    law, value = law_for(at, found, variable)
    assert value is not None
    return [
        e.Gaussian(value, *law.parameters) if law.name == "normal" and not given else e.Distributed(value, law, given)
    ]


_OF_ARRAYS = ("normal", "Student's t", "Dirichlet", "categorical", "multinomial", "Wishart")


def _entry_by_entry(at: Elaborator, variable: e.Expression, found: Written, given: tuple) -> list[e.Statement]:
    variable, *values = at.alike((variable, *map(at.read, found.parameters)))
    if len(values) != len(dataclasses.fields(e.LAWS[found.rows[0]])):
        raise found.span.error(f"the {found.rows[0]} law does not take these parameters", "", UnsupportedError)
    index = e.fresh(e.Index("h", variable.rows), variable.free_indices)
    law = e.Law(found.rows[0], tuple(value[index] if value.shape else value for value in values))
    return [e.Distributed(variable[index], law, given)]


def _label(at: Elaborator, variable: e.Expression, chances: e.Expression, given: tuple) -> list[e.Statement]:
    """z ∼ Cat(π), for a z in 1, …, K."""
    if len(chances.shape) != 1 or not is_variable(variable):
        raise ShapeError(f"the categorical law takes a vector, and {chances} is none")
    index = e.Index("k", chances.shape[0])
    index = e.fresh(index, variable.free_indices) if any(x.name == "k" for x in variable.free_indices) else index
    mass = e.Probability((e.Takes(variable, index, "#1 = #2"),), given, label="P")
    needs = e.Law("categorical", (chances,)).family.requires()
    return [e.Random(variable), e.Valued(variable, True, index), *needs, e.Relation(mass, "=", chances[index])]


def _drawn(at: Elaborator, variable: e.Expression, item: s.Syntax, name: s.Syntax) -> list[e.Statement]:
    """x ∼ q(x | y) says what a plain 𝔼 averages under."""
    law = probabilities.weight(at, item, (name,)) if is_variable(variable) and plain_reference(name) else None
    if law is None or at.frame.formula not in at.scope.hypotheses:
        hint = "The laws that it knows are: " + ", ".join(row.name for row in e.LAWS.values() if "from" not in row.name)
        raise item.span.error("chalkproof does not know this distribution", hint, UnsupportedError)
    if law.shape:
        raise ShapeError(f"{law} is {describe(law.axes)}, and a density is a scalar")
    at.chance.drawn[e.base_symbol(variable)] = law
    return [e.Random(variable)]
