"""Shapes for letters that were not declared, and the arrays that indexed letters are parts of."""

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import Listing
from derive.binding.references import Reference, index_name, plain_reference
from derive.elaboration import definitions, places
from derive.elaboration.choices import Others
from derive.elaboration.context import Doubt, Elaborator
from derive.elaboration.unknowns import is_open
from derive.expressions.building import count, number
from derive.expressions.names import LETTERS
from derive.expressions.sizes import SCALAR, Axes
from derive.tex import syntax as s


def kind_of(axes: Axes) -> str:
    return {(False, False): "scalar", (True, False): "vector", (True, True): "matrix", (False, True): "row"}[
        axes[0] is not None, axes[1] is not None
    ]


def _listed_kind(at: Elaborator, name: str) -> str:
    """The kind of an array that a listing spells out."""
    for key, listing in at.scope.definitions.items():
        if isinstance(listing, Listing) and (parent := plain_reference(listing.parent)) and parent.name == name:
            declared = at.scope.declarations.get(key)
            arrays = declared.axes != SCALAR if declared else at.scope.has("array", *key) and name[0].isupper()
            larger = name[0].isupper() and key[0][0].islower() and key[0] not in customs.PARAMETERS
            return "matrix" if arrays or len(listing.runs) == 2 or (larger and not declared) else "vector"
    return ""


def _likely_kind(at: Elaborator, reference: Reference) -> str:
    scope, (name, form), stem = at.scope, at.scope.key_of(reference), reference.letter.stem
    array = "matrix" if stem[0].isupper() else "vector"
    is_decorated = name != stem and not reference.slots  # β̂ is shaped like β
    if told := scope.kinds.get((name, form)) or (not form and _listed_kind(at, name)):
        return told
    if scope.has("matrix", name, form) or (not form and name in customs.MATRICES and scope.has("form:__", name)):
        return "matrix"
    if not form and any(scope.has("random", name, more) for more in "_^") and not scope.has("random", name):
        return "vector"  # the x of x ⊥ y, where the x_i have a law
    if not form and scope.has("picked from", name) and scope.has("form:_", name) and name.islower():
        return "vector"
    is_variate = name in customs.RANDOM and scope.has("averaged alone", name)
    barred = [other for fact, other in scope.usage if fact == "barred"] if scope.has("barred", name) else []
    if any(scope.has("matrix", other) or scope.has("multiplied", other) for other in barred) and not is_variate:
        return "matrix" if at.choose(("capitals",), True, False, others=Others.UNUSUAL) else "scalar"
    is_beside = stem in customs.OTHER_MATRICES and any(
        all(other.axes) and scope.has(f"beside:{key[0]}", name, form) for key, other in scope.declarations.items()
    )
    if (
        (is_beside or scope.has("multiplied", name, form))
        and not is_variate
        and at.choose(("capitals",), True, False, others=Others.UNUSUAL)
    ):
        return "matrix"
    if scope.has("measured", name) and stem in customs.RESPONSES and scope.has("form:_", name.lower()):
        return "vector" if not scope.has("array", name.lower(), "_") else "matrix"
    if is_decorated and (stem, "") in scope.declarations:
        return kind_of(scope.declarations[stem, ""].axes)
    if scope.has("array", name, form) or (is_decorated and scope.has("array", stem)):
        return "vector" if (form and stem in customs.RANDOM_SCALARS) or scope.has("spread", name) else array
    return "vector" if form and any(scope.has(f"form:{form}{more}", name) for more in "_^") else "scalar"


def _may_be_power(at: Elaborator) -> bool:
    return at.scope.has("alone", "T") or at.scope.is_size("T")


def _likely_kinds(at: Elaborator, reference: Reference) -> list[str]:
    likely, stem = _likely_kind(at, reference), reference.letter.stem
    others = ["scalar", "matrix" if stem[0].isupper() else "vector", "vector", "row"]
    is_told = at.scope.key_of(reference) in at.scope.kinds
    if likely == "scalar" and (is_told or reference.name in customs.SAMPLE_SIZES):
        return [likely]
    # Scalars commute, so they would excuse any misplaced transpose.
    is_array = at.scope.has("turned", *at.scope.key_of(reference)) and not _may_be_power(at)
    return list(dict.fromkeys([likely, *others[is_array:]]))


def axes_for(at: Elaborator, reference: Reference) -> Axes:
    key = at.scope.key_of(reference)
    kinds = _likely_kinds(at, reference)
    # A scalar is only the default, while an array was seen to be one.
    kind = at.choose(("shape", *key), *kinds, cost=1 if kinds[0] == "scalar" else 1.6)
    is_seen = at.scope.has("array", *key) or (at.scope.has("matrix", *key) and not at.scope.has("divisor", *key))
    is_flattened = kinds[0] == "matrix" != kind and at.scope.has("matrix", *key)
    if (
        (kind == "scalar" != kinds[0] or is_flattened)
        and is_seen
        and not (_may_be_power(at) or key[0] in customs.COEFFICIENTS)
    ):
        at.demoted[f"a {kind} for {reference.text}"] = None
    if kind == "vector" and at.scope.has("outer", "") and not at.scope.has("inner", ""):
        kind = at.choose(("rows",), kind, "row", others=Others.SLOPPY | Others.USUAL)
    rows = at.sizes.size((key, "rows")) if kind in ("vector", "matrix") else None
    return at.sizes.axes((rows, at.sizes.size((key, "cols")) if kind in ("row", "matrix") else None))


def _has_recurrence(at: Elaborator, stem: str) -> bool:
    """Whether v_t is defined through v_{t−1}, and so perhaps every v."""
    references = [definition.reference for definition in at.scope.definitions.values()]
    scripts = [
        part for each in references if each.letter.stem == stem for slot in each.slots for part in slot.item.walk()
    ]
    return any(at.scope.has("shifted", name) for name in map(index_name, scripts) if name)


def _is_on_every_side(at: Elaborator, word: s.Name) -> bool:
    """Then it is carried along, and what it stands for does not matter."""
    formula = at.frame.formula
    sides = formula.members if isinstance(formula, s.Chain) else ()
    return len(sides) > 1 and all(word in side.walk() for side in sides)


def _is_computed_with(at: Elaborator, letter: s.Name) -> bool:
    """Whether it is a factor, a base or an exponent, and not only an argument or a bound."""
    parts = (part for part in at.frame.formula.walk() if isinstance(part, s.Factors | s.Sup | s.Fraction))
    return not at.scope.has("value", letter.stem) and any(letter in part.children for part in parts)


def symbol_for(at: Elaborator, reference: Reference) -> e.Expression:
    key, letter = at.scope.key_of(reference), reference.letter
    is_word = len(letter.stem) > 1 and letter.stem not in LETTERS and not letter.accents
    if (
        is_word
        and not at.scope.has("variable", key[0])
        and not at.scope.has("given", letter.stem)
        and letter.stem not in customs.ACRONYMS
        and not _is_on_every_side(at, letter)
    ):
        hint = "Define it, or declare its shape. For a product of letters, put spaces between them."
        at.doubts.append(Doubt(letter.span.error(f"{key[0]} is not defined", hint, missing=(reference.text,)), True))
    symbol = e.Symbol(key[0], *axes_for(at, reference), label=reference.label)
    if reference.slots and not at.scope.has("given", key[0]) and _has_recurrence(at, letter.stem):
        at.doubt(letter.span, "chalkproof does not unroll a recurrence", f"Define {reference.text} itself.")
    if key[0] in at.scope.maps and not at.scope.maps[key[0]].is_family and at.scope.has("called", key[0]):
        at.doubt(letter.span, f"{reference.text} is a function, but stands here without an argument")
    if key[0] == customs.IMAGINARY and symbol.is_scalar and _is_computed_with(at, letter):
        at.doubt(letter.span, "this i is neither an index nor declared", r"All values are real; give i \in \mathbb{R}.")
    at.undeclared[symbol] = reference
    at.guessed[key] = reference.text, symbol
    return symbol


def is_entry(at: Elaborator, name: str, form: str) -> bool:
    return bool(form) and (name, form) in at.scope.declarations and at.scope.declarations[name, form].axes == SCALAR


def is_apart(at: Elaborator, reference: Reference, parent: e.Expression) -> bool:
    """Whether x_i or x_1 is an array of its own beside the array x, and not an entry of it."""
    name = at.scope.name_of(reference)
    numbered = all(isinstance(item, s.Numeral) for item in reference.places)
    if is_entry(at, name, reference.form) or any(s.is_mark(slot.item, ":·") for slot in reference.slots):
        return False
    if len(parent.shape) > len(reference.places):  # a row of W, or else the W_1 of W_2 W_1
        own = (reference.whole.name, "") if numbered else (name, reference.form)
        likely = at.scope.has("matrix", *own)
        return (likely or numbered) and at.choose(("shape", *own, "apart"), likely, not likely, cost=2.5)
    arrayed = at.scope.has("array", reference.whole.name) if numbered else at.scope.has("array", name, reference.form)
    iterate = reference.form == "^" and index_name(reference.places[0]) in customs.ITERATIONS
    likely = (arrayed and (numbered or name not in at.scope.forms)) or iterate
    key = ("shape", reference.whole.name if numbered else name, reference.form, "apart")
    return at.choose(key, likely, not likely, others=Others.NEEDED if arrayed or iterate else Others.SLOPPY, cost=2)


def _member(at: Elaborator, letter: s.Name) -> s.Syntax | None:
    """x_i, if there are such."""
    plain = Reference(letter)
    form = next((form for form in "_^" if at.scope.has(f"form:{form}", plain.name)), None)
    declared = at.scope.declarations.get((plain.name, ""))
    if form is None and not (declared and declared.axes[0] is not None and declared.axes[1] is None):
        return None
    return plain.with_places(form or "_", "i").syntax


def mean_of(at: Elaborator, reference: Reference) -> e.Expression | None:
    """x̄, where nothing defines it and the x_i are about."""
    letter = reference.letter
    counted = all(at.scope.is_size(s.stem_of(slot.item)) for slot in reference.slots)
    if letter.accents != ("bar",) or reference.marks or not counted:
        return None
    body = letter.barred[0] if letter.barred else s.Name(letter.span, letter.stem, letter.font)
    members: dict[s.Syntax, s.Syntax | None] = {
        part: _member(at, part) for part in body.walk() if isinstance(part, s.Name)
    }
    if not all(members.values()):
        return None

    def with_members(item: s.Syntax) -> s.Syntax:
        return members.get(item) or item.map_children(with_members)

    index = e.Index("i", at.sizes.size((reference.name, "mean")))
    with at.within(indices={"i": index}):
        value = at.read(with_members(body))
    index = at.current(index)
    at.note(f"{e.Symbol(reference.name)} is the mean of the {value}")
    scale = e.Divide(number(1), e.Count(index.size) if is_open(index.size) else count(index.size))
    return e.Named(reference.name, e.Multiply(scale, e.Sum(at.current(value), index)), label=reference.label)


def _whole(at: Elaborator, reference: Reference) -> e.Expression | None:
    """The value of a name without places, if it is known or is used somewhere."""
    name = at.scope.name_of(reference)
    if name in at.frame.arguments:
        return at.current(at.frame.arguments[name])
    if name in at.frame.defining:
        return None
    if "" in at.scope.forms.get(name, ()):
        return at.variable(reference)
    if at.scope.has("form:", reference.name) and not (at.scope.is_size(name) or (name, "") in at.scope.functions):
        return (
            None
            if name in (customs.EULER, customs.PI, customs.EXPECTATION, *customs.IDENTITY)
            and not at.scope.has("array", name)
            else symbol_for(at, reference)
        )
    return None


def _capital(reference: Reference) -> Reference | None:
    letter = reference.letter
    stem = letter.stem.capitalize()
    if stem == letter.stem or not (len(stem) == 1 or stem in LETTERS):
        return None
    return reference.with_stem(stem)


def _part_of_array(at: Elaborator, reference: Reference, axes: Axes | None) -> e.Expression | None:
    """x_i as an entry of x, or as a row of X. The axes are those that it was declared with."""
    items, stem = reference.places, reference.bare
    rank = None if axes is None else sum(along is not None for along in axes)
    parent = _whole(at, stem)
    if parent is None and len(items) == 2 and any(s.is_mark(item, ":") for item in items):
        parent = symbol_for(at, stem)
    fits = parent and places.takes(at, parent, items) and rank in (None, len(parent.shape) - len(items))
    if parent and fits and (rank is not None or not is_apart(at, reference, parent)):
        return _line_or_entry(at, parent, items, axes)
    capital = _capital(stem)
    if capital is None or len(items) > 2:
        return None
    is_measured = at.scope.has("measured", capital.name) and not at.scope.has("form:", stem.name)  # the Y of ‖Y − Ŷ‖
    if (
        len(items) == 1
        and not rank
        and index_name(items[0])
        and (is_measured or "" in at.scope.forms.get(capital.name, ()))
    ):
        vector = _whole(at, capital)
        if vector is not None and len(vector.shape) == 1 and at.choose(("shape", stem.name, "linked"), True, False):
            at.note(f"{reference.text} is an entry of {vector}")
            return places.entries(at, vector, items)
    if rank not in (None, 2 - len(items)):
        return None
    name, form = at.scope.key_of(reference)
    declared = capital.name in at.scope.forms or capital.name in at.frame.arguments
    arrayed = rank is not None or len(items) == 2 or _likely_kind(at, reference) == "vector" or name in customs.POINTS
    if not arrayed or not (declared or at.scope.has("array", capital.name) or at.scope.has("matrix", capital.name)):
        return None
    if any(isinstance(item, s.Numeral) and item.digits == "0" for item in items[:1]):
        return None
    if not at.choose(("shape", name, "linked"), True, False, cost=2):
        return None
    matrix = _whole(at, capital)
    if matrix is None or len(matrix.shape) < 2:
        return None
    value = _line_or_entry(at, matrix, items, axes)
    if len(items) == 2:
        return value
    picked = value.operand if isinstance(value, e.Transpose) else value
    if not isinstance(picked, e.Entry) or not (picked.row or picked.col):
        return value
    named = e.Named(name, value, (picked.row or picked.col,), reference.label)
    at.note(f"{named} is a {'column' if picked.row is None else 'row'} of {matrix}")
    at.named[name, form] = named, []
    return named


def _line_or_entry(at: Elaborator, parent: e.Expression, items: tuple, axes: Axes | None) -> e.Expression:
    if len(items) == len(parent.shape) or len(parent.shape) == 1:
        return places.entries(at, parent, items)
    ways = ("row",) if axes and axes[0] is None else ("row as column", "column", *(() if axes else ("row",)))
    return places.shaped(at, places.line(at, parent, items[0], ways), axes, "this row")


def indexed(at: Elaborator, reference: Reference, axes: Axes | None, label: str) -> e.Expression:
    """One of many: a part of an array that has a name, or else a member of a family of its own."""
    if (part := _part_of_array(at, reference, axes)) is not None:
        return part
    scope, (name, form) = at.scope, at.scope.key_of(reference)
    is_guess = axes is None
    if is_guess and any(
        len(other) > len(form) and (name, other) in scope.definitions for other in scope.forms.get(name, ())
    ):
        at.doubt(reference.letter.span, f"only the entries of {reference.text} are defined", "Define it as a whole.")
    axes = axes_for(at, reference) if axes is None else axes
    family = tuple(at.sizes.size(((name, form), position)) for position in range(len(form)))
    chosen = [places.place(at, item, along) for item, along in zip(reference.places, family, strict=True)]
    family, axes = tuple(map(at.sizes.resolved, family)), at.sizes.axes(axes)
    crowded = scope.has("form:", name) or (name, "") in scope.declarations or scope.is_size(name)
    crowded = crowded or (form == "^" and axes != SCALAR and scope.has("form:_", name))
    own = f"{name}_{'ijk'[: len(form)]}" if crowded else name
    if axes == SCALAR and len(form) <= 2 and 1 not in family:
        symbol = e.Symbol(own, *family, label=reference.bare.label if crowded else "")
        value: e.Expression = e.Entry(symbol, *(found and at.current(found) for found in chosen))
    elif None in chosen:
        raise reference.letter.span.error("a colon picks a row or a column of a matrix", "Declare the matrix.")
    else:
        symbol = e.Symbol(own, *axes, family=family, label=label)
        value = e.Member(symbol, tuple(map(at.current, chosen)))  # type: ignore[arg-type]
    places.numbered(at, symbol, [found and at.current(found) for found in chosen])
    if is_guess:
        at.undeclared[symbol] = reference
        at.guessed[name, form] = label.replace("#1", "i").replace("#2", "j").replace("#3", "k"), value
    return value


def guessed(at: Elaborator, reference: Reference) -> e.Expression:
    """The value of a reference that nothing declares or defines."""
    scope = at.scope
    usual = reference.split(lambda name: name in at.frame.indices or scope.is_index(name))
    if len(reference.slots) == 2 and s.is_mark(reference.slots[0].item, ":"):
        usual = reference.placing((True, True))
    if not usual.places:
        # x_1 is a member where x_i or an array x is about, and a name of its own elsewhere.
        fixed = reference.divisions(lambda item: not index_name(item) and places.can_place(at, item))
        for division in (each for each in fixed if each.places):
            outside = any(isinstance(item, s.Numeral) and int(item.digits) == 0 for item in division.places)
            if outside and not at.sizes.from_zero:
                if (
                    len(division.places) == 1
                    and scope.has("form:", division.name)
                    and (part := _part_of_array(at, division, None))
                ):
                    return part
                continue
            if any(
                scope.has(f"form:{division.form[:kept]}", division.name) for kept in range(1, len(division.form) + 1)
            ):
                usual = division
            elif (part := _part_of_numbered(at, division)) is not None:
                return part
    if not usual.places:
        return mean_of(at, usual) or definitions.matrix_of_rows(at, usual) or symbol_for(at, usual)
    shorter = (kept for kept in range(1, len(usual.form)) if scope.has(f"form:{usual.form[:kept]}", usual.name))
    kept = next(shorter, len(usual.form))
    own = usual.shortened(kept)
    value = indexed(at, own, None, own.label)
    if len(value.shape) < len(usual.places) - kept:
        return indexed(at, usual, None, usual.label)
    return places.entries(at, value, usual.places[kept:])


def _part_of_numbered(at: Elaborator, reference: Reference) -> e.Expression | None:
    if (
        len(reference.places) == 1
        and reference.name not in customs.POINTS
        and not at.scope.has("form:", reference.name)
    ):
        return None
    return None if index_name(reference.letter) in at.frame.indices else _part_of_array(at, reference, None)
