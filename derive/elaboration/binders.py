"""Notation that binds a variable: integrals, series, limits and optima."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import deviation_in, without_square
from derive.binding.references import Reference, index_name, plain_reference, references_in
from derive.binding.sets import size_of
from derive.binding.usage import limits_of, names_in, usage_of
from derive.elaboration import arithmetic, guesses
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.building import number
from derive.expressions.orders import grows
from derive.expressions.sizes import axis, size
from derive.tex import syntax as s

_OPTIMA = {"sup": "max", "inf": "min"}


@contextmanager
def binding(at: Elaborator, items: Sequence[s.Syntax], scalar: bool = False) -> Iterator[list[e.Symbol]]:
    """The symbols that the items name. Inside, they hide any definition or index of the same name."""
    symbols = {}
    for item in items:
        reference = plain_reference(s.unbracketed(item))
        if reference is None:
            raise item.span.error("only a plain letter can be bound here", "", UnsupportedError)
        name = at.scope.name_of(reference)
        if scalar or at.scope.is_size(name):
            symbols[name] = e.Symbol(name, label=reference.label)
        elif (
            name in at.scope.forms
            or name in at.frame.arguments
            or any(index_name(slot.item) in at.frame.indices for slot in reference.slots)
        ):
            symbols[name] = e.Symbol(name, *at.variable(reference).axes, label=reference.label)
        else:
            symbols[name] = guesses.symbol_for(at, reference)
    # An argument that was passed in must not be captured.
    passed = frozenset[e.Symbol]().union(
        *(value.symbols for name, value in at.frame.arguments.items() if name not in symbols)
    )
    symbols = {name: e.fresh(symbol, passed) if symbol in passed else symbol for name, symbol in symbols.items()}
    indices = {name: index for name, index in at.frame.indices.items() if name not in symbols}
    with at.within(arguments=at.frame.arguments | symbols, indices=indices):
        yield list(symbols.values())


def _is_everything(space: s.Syntax, variable: s.Syntax) -> bool:
    """Whether a set is all that a variable can be: ℝ, ℝⁿ, or the variable's own letter, as 𝒳 is for x."""
    stem = s.stem_of(space)
    return (stem == "R" and not isinstance(space, s.Sub)) or stem.lower() == s.stem_of(variable).lower()


def _ends_of(space: s.Syntax, variable: s.Syntax) -> tuple[s.Syntax, s.Syntax] | None:
    """Of [a, b], ℝ₊, x > a, x < b or a < x < b."""
    far = s.Mark(space.span, "∞")
    match space:
        case s.Group(opening="[" | "(", items=(first, last), given=()):
            return first, last
        case s.Sub(base=base, items=(sign,)) | s.Sup(base=base, script=sign) if s.stem_of(base) == "R":
            return (s.Numeral(space.span, "0"), far) if s.is_mark(sign, "+") else None
        case s.Chain(members=(first, middle, last), relations=("<" | "<=", "<" | "<=")) if middle == variable:
            return first, last
        case s.Chain(members=(letter, end), relations=(">" | ">=" | "<" | "<=" as sign,)) if letter == variable:
            return (end, far) if ">" in sign else (s.Terms(space.span, (far,), ("-",)), end)
    return None


def _by_square(at: Elaborator, root: e.Symbol, body: s.Syntax) -> tuple[e.Symbol, e.Expression]:
    """With dσ², the variable is the square, and σ is its root."""
    square = e.Symbol(f"{root.name}_squared", label=f"{root.label}^{{2}}")
    meaning = e.Named(root.name, e.Apply("sqrt", square), (), root.label)
    with at.within(arguments=at.frame.arguments | {root.name: meaning}):
        return square, at.read(body)


def integral(at: Elaborator, item: s.Integral) -> e.Expression:
    lower, upper = limits_of(item.head)
    match lower:
        case [s.Chain(members=(variable, start), relations=("=" | "in",))] if variable == item.variable:
            lower = (start,)
    if upper is None and len(lower) == 1 and (found := _ends_of(lower[0], item.variable)):
        lower, upper = found[:1], found[1]
    whole = not lower or (upper is None and len(lower) == 1 and _is_everything(lower[0], item.variable))
    if whole != (upper is None):
        raise item.head.span.error("chalkproof integrates between two bounds, or over everything", "", UnsupportedError)
    ends: tuple[e.Expression, ...] = () if upper is None else (at.read(s.joined_digits(lower)), at.read(upper))
    for first, second in (pair for part in item.body.walk() for pair in pairwise(s.factors_of(part))):
        is_dirac = s.stem_of(first) == customs.DIRAC and not at.scope.has("given", customs.DIRAC)
        if is_dirac and s.bracket_of(second) and item.variable in second.walk():
            raise first.span.error("chalkproof does not handle Dirac's δ", "", UnsupportedError)
    letter = deviation_in(item.variable)
    is_square = letter is not item.variable
    with binding(at, (letter,), is_square) as (variable,):
        variable, body = _by_square(at, variable, item.body) if is_square else (variable, at.read(item.body))
    ends = ends or ((number(0), e.Infinity()) if is_square else ())
    if item.dimension and not at.fit(variable.rows, axis(size_of(item.dimension))):
        raise item.dimension.span.error(f"this is not the dimension of {variable}", "", UnsupportedError)
    variable = at.current(variable)
    if variable.shape and ends and ends != (e.Negate(e.Infinity()), e.Infinity()):
        raise item.head.span.error("chalkproof integrates over all values of a vector only", "", UnsupportedError)
    if variable.shape:
        ends = ()
    elif lower and whole and variable.is_scalar and s.stem_of(lower[0]) == "R":
        ends = (e.Negate(e.Infinity()), e.Infinity())
    elif (
        not (lower or ends)
        and variable.is_scalar
        and not any(isinstance(part, e.Probability | e.Density) for part in body.walk())
    ):
        ends = _given_range(at, variable)
    return e.Integral(at.current(body), variable, *ends)


def _over_data(at: Elaborator, head: s.Syntax, letters: s.Items, data: s.Name, body: s.Syntax) -> e.Expression:
    """∑_{x ∈ D} or ∑_{(x, y) ∈ D}, as a sum over the points x₁, x₂, … of a set."""
    with binding(at, letters) as variables:
        variables = list(map(at.current, variables))
    taken = [
        index for value in (*at.frame.indices.values(), *at.frame.arguments.values()) for index in value.free_indices
    ]
    name = at.scope.name_of(Reference(data))
    index = e.fresh(e.Index("n", size(f"N_{name}")), taken)
    if any(
        at.scope.has("given", s.stem_of(letter)) and at.scope.has("compared", s.stem_of(letter)) for letter in letters
    ):
        at.doubt(head.span, "what is given of this letter may be meant of each point of the set")
    # The points are named by their place in the tuple, since the letter that runs over them is arbitrary.
    points = {
        s.stem_of(letter): e.Symbol(
            f"x{place}_in_{name}", *each.axes, family=(index.size,), label=f"{each.label}_{{#1}}"
        )
        for place, (letter, each) in enumerate(zip(letters, variables, strict=True), 1)
    }
    parts = list(at.frame.formula.walk())
    if parts.count(data) > sum(isinstance(part, s.Chain) and part.members[1:] == (data,) for part in parts):
        at.doubt(head.span, f"it is not known how {data.stem} is made of its points")
    with at.within(arguments=at.frame.arguments | {name: e.Member(each, (index,)) for name, each in points.items()}):
        value = at.current(at.read(body))
    return (e.Sum if s.operator_of(head) == "sum" else e.Product)(value, index)


def _are_points(at: Elaborator, point: s.Syntax, data: s.Name) -> bool:
    """Whether the letters run over a set that has only a name. A probability would make them outcomes instead."""
    are_letters = all(isinstance(each, s.Name) for each in point.children or (point,))
    is_of_chance = any(fact.startswith("call:") for fact, _ in usage_of(at.frame.formula))
    is_named = data.font != "bb" and not (data.accents or is_of_chance or at.scope.is_defined(data.stem))
    return are_letters and (data.stem == customs.DATA_SET or is_named)


def series(at: Elaborator, head: s.Syntax, body: s.Syntax) -> e.Expression:
    """A sum over the values of letters that are no subscripts: all of them, or the integers between two bounds."""
    lower, upper = limits_of(head)
    ends: tuple[e.Expression, ...] = ()
    match lower:
        case [s.Chain(members=(letter, start), relations=("=",))] if upper:
            lower, ends = (letter,), (at.read(start), at.read(upper))
        case [s.Chain(members=(letter, start), relations=(">=",))] if not upper and isinstance(start, s.Numeral):
            lower, ends = (letter,), (at.read(start), e.Infinity())
        case [s.Chain(members=(letter, space), relations=("in",))] if not upper and _is_everything(space, letter):
            lower = (letter,)
        case [s.Chain(members=(point, s.Name() as data), relations=("in",))] if not upper and _are_points(
            at, point, data
        ):
            return _over_data(at, head, point.children or (point,), data, body)
        case _ if upper or any(isinstance(part, s.Chain) for part in lower):
            raise head.span.error("chalkproof does not handle a sum over these values", "", UnsupportedError)
    if s.operator_of(head) != "sum":
        raise head.span.error("chalkproof handles products over finitely many places only", "", UnsupportedError)
    with binding(at, lower, scalar=bool(ends)) as variables:
        value = at.read(body)
    _refuse_labels(lower, body, value)
    return reduce(
        lambda inner, variable: e.Series(inner, at.current(variable), *ends), variables[::-1], at.current(value)
    )


def _refuse_labels(letters: s.Items, body: s.Syntax, value: e.Expression) -> None:
    """A bold subscript is part of a name, but the r of ∑ r_𝐳 is no constant in a sum over 𝐳."""
    names = {symbol.name for symbol in value.symbols}
    for part in body.walk():
        name = isinstance(part, s.Sub) and set(part.items) & set(letters) and plain_reference(part)
        if name and name.name in names:
            hint = "Write it as a function, with brackets."
            raise part.span.error(f"it is not known how {name.text} varies in this sum", hint, UnsupportedError)


def limit(at: Elaborator, head: s.Syntax, body: s.Syntax) -> e.Expression:
    match limits_of(head):
        case [s.Chain(members=(letter, target), relations=("to" | "down to" | "up to" as approach,))], None:
            side = {"down to": "+", "up to": "-"}.get(approach, "")
        case _:
            raise head.span.error("this limit does not say what tends to what", r"Write it as in \lim_{h \to 0}.")
    if isinstance(target, s.Sup) and isinstance(target.script, s.Mark) and target.script.sign in "+-":
        side, target = target.script.sign, target.base
    summed = {name for fact, name in usage_of(body) if fact == "summed"}
    is_length = at.scope.is_size(s.stem_of(letter)) and any(("script", name) in usage_of(body) for name in summed)
    if is_length or s.stem_of(letter) in at.scope.sizes:
        raise head.span.error("chalkproof does not handle the limit of a size", "", UnsupportedError)
    point = at.read(target)
    with binding(at, (letter,)) as (variable,):
        value = at.read(body)
    if value.symbols and variable not in value.symbols:
        at.doubt(head.span, f"it is not known how {value} depends on {variable}")
    variable, point = at.alike((variable, point))
    return e.Limit(at.current(value), variable, arithmetic.spread(point, variable.axes), side)


def order(at: Elaborator, reference: Reference, bracket: s.Group) -> e.Expression | None:
    """O(h) and o(h). A subscript may say what tends where."""
    body, is_little = at.read(bracket.items[0]), customs.LANDAU[reference.letter.stem]
    match [slot.item for slot in reference.slots]:
        case [s.Chain(members=(letter, target), relations=("to" | "down to" | "up to",))]:
            variable = at.read(letter)
            if not isinstance(variable, e.Symbol):
                raise letter.span.error("chalkproof does not handle the limit of a size", "", UnsupportedError)
            target = target.base if isinstance(target, s.Sup) and s.is_mark(target.script, "+") else target
            return e.Order(body, variable, arithmetic.spread(at.read(target), variable.axes), is_little)
        case []:
            return _inferred(at, e.Order(body, is_little=is_little), bracket)
    return None


def _inferred(at: Elaborator, order: e.Order, bracket: s.Group) -> e.Order:
    """With the limit that its letter suggests. Alone on a side, it could be meant for the other limit too."""
    symbols = sorted(order.symbols, key=str)
    growing = [symbol for symbol in symbols if symbol.name in customs.GROWING and symbol.is_scalar]
    if len(symbols) != 1 or not symbols[0].is_scalar:
        if len(growing) > 1:
            at.doubt(bracket.span, "it is not said how the letters of this O(·) grow together")
        return order
    is_alone = any(s.factors_of(member)[1:] == (bracket,) for member in at.frame.formula.children)
    is_far = bool(growing)
    if not (growing or symbols[0].name in customs.SHRINKING):
        if not is_alone:
            return order
        is_far = grows(order, symbols[0])
        is_far = at.choose(("approach", symbols[0].name), is_far, not is_far, others=Others.UNUSUAL)
    at.note(f"{symbols[0]} tends to {'∞' if is_far else '0'}")
    return replace(order, variable=symbols[0], point=e.Infinity() if is_far else number(0))


def _given_about(at: Elaborator, variables: Sequence[e.Symbol]) -> list[e.Statement]:
    """What is given about some variables alone, such as λ > 0, is where they may range."""
    facts, own = [], {symbol.name for symbol in variables}
    for clause in at.scope.hypotheses if not at.frame.defining else ():
        named = {found.split(at.scope.is_index).name for found in map(plain_reference, references_in(clause)) if found}
        if clause is at.frame.formula or not named & own:
            continue
        with at.within(formula=clause):
            if named <= own:
                facts += at.statements(clause)
            elif isinstance(clause, s.Chain) and clause.relations == (">",):
                match at.statements(clause):
                    case [e.Relation(e.Call(function), ">", e.Number(0))]:  # f(x; θ) > 0 is meant for all θ
                        at.implied.append(e.HasProperty(function, "positive"))
    return facts


def _given_range(at: Elaborator, variable: e.Symbol) -> tuple[e.Expression, ...]:
    """The bounds that are given for the variable of an integral without any."""
    ends: dict[bool, e.Expression] = {}
    for fact in _given_about(at, [variable]):
        if isinstance(fact, e.Relation) and fact.operator in ("<", "<=", ">", ">=") and variable in fact.args:
            is_left = fact.left == variable
            ends[("<" in fact.operator) == is_left] = fact.right if is_left else fact.left
    if not ends or not at.choose(("range", variable.name), True, False, others=Others.USUAL):
        return ()
    return ends.get(False, e.Negate(e.Infinity())), ends.get(True, e.Infinity())


def _optimised(at: Elaborator, head: s.Syntax, body: s.Syntax) -> tuple[list[s.Syntax], list[s.Syntax]]:
    """The variables and the constraints in the subscript of an optimum."""
    lower = limits_of(head)[0]
    variables = [part for part in lower if not isinstance(part, s.Chain)]
    constraints = [part for part in lower if isinstance(part, s.Chain)]
    for constraint in constraints if not variables or (constraints[:1] and constraints[0].relations == ("in",)) else ():
        named = [each for member in constraint.members[:2] for each in references_in(member)]
        usual = [each for each in named if s.stem_of(each) in customs.UNKNOWNS]
        # In x + y = 1, all letters that the objective has and the rest of the formula lacks.
        elsewhere = [member for member in at.frame.formula.children if head not in member.walk()]
        outside = frozenset[str]().union(*map(names_in, [*elsewhere, *at.scope.hypotheses]))
        own = [
            each
            for each in named
            if s.stem_of(each) in names_in(body) - outside and s.stem_of(each) not in at.scope.forms
        ]
        if not variables and len(own) == len(named) > 1 and elsewhere:
            variables += own
        elif not variables or constraint.relations == ("in",):
            variables += [
                (plain_reference(each) and each) or s.core_of(each) for each in (usual if len(named) > 2 else named)[:1]
            ]
    return list(dict.fromkeys(variables)), list(constraints)


def optimum(at: Elaborator, head: s.Syntax, body: s.Syntax) -> e.Expression:
    which = _OPTIMA.get(s.operator_of(head), s.operator_of(head))
    letters, constraints = _optimised(at, head, body)
    if not letters:
        raise head.span.error("this optimum does not name its variable", r"Write it as in \min_w.", UnsupportedError)
    match s.unbracketed(body):
        case s.Group(opening="{" | "(", items=(objective,), given=given) if given:
            body, constraints = objective, [*constraints, *given]
    for constraint in list(constraints):
        match constraint:
            case s.Chain(members=(letter, s.Name() as space), relations=("in",)) if (
                s.stem_of(letter) in customs.PARAMETERS
                and _is_everything(space, letter)
                and space.stem != "R"
                and not at.scope.has("given", space.stem)
            ):
                constraints.remove(constraint)
                at.note(f"{e.Symbol(space.stem)} has every value of {e.Symbol(s.stem_of(letter))}")
                at.doubt(space.span, "this set is not known", "Give the range of the variable.")
    roots = {letter: without_square(letter) for letter in letters if without_square(letter) != letter}
    with binding(at, [roots.get(letter, letter) for letter in letters]) as variables:
        # Over σ², the variable is the square, and σ is its root.
        squares = {
            root: e.Symbol(f"{root.name}_squared", label=f"{root.label}^{{2}}")
            for letter, root in zip(letters, variables, strict=True)
            if letter in roots
        }
        meanings = {
            root.name: e.Named(root.name, e.Apply("sqrt", square), (), root.label) for root, square in squares.items()
        }
        with at.within(arguments=at.frame.arguments | meanings):
            value = at.read(body)
            facts = [fact for constraint in constraints for fact in at.statements(constraint)]
    facts += [e.Relation(square, ">", number(0)) for square in squares.values()]
    bound = tuple(at.current(squares.get(variable, variable)) for variable in variables)
    if value.symbols and value.symbols.isdisjoint(bound) and not at.sizes.changes:
        at.doubt(head.span, f"it is not known how {value} depends on {bound[0]}")
    facts += _given_about(at, bound)
    for count in sorted(value.symbols - set(bound), key=str):
        if count.name in customs.COUNTS and count.is_scalar and count.name not in at.scope.forms:
            at.note(f"{count} is a count")
            at.implied.append(e.Relation(count, ">", number(0)))
    return e.Optimum(which, at.current(value), bound, tuple(dict.fromkeys(facts)))
