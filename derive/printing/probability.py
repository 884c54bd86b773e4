"""Lay out probabilities, laws, conditional moments and measures of information."""

import re
from collections.abc import Sequence
from typing import Any

from derive import expressions as e
from derive.expressions.building import count, number
from derive.expressions.names import default_label


def shown(item: e.Node, printer: Any) -> str | None:
    """None for a node of another subject."""
    show, spell = printer.show, printer.spell

    def call(head: str, inside: str, given: Sequence[e.Expression] = ()) -> str:
        return head + spell("bracket", _under(inside, given, printer))

    match item:
        case e.Law():
            return _law(item, "", printer)
        case e.Density(law, point, shows_point):
            return _law(law, show(point) if shows_point else "", printer)
        case e.Takes(variable, value, label):
            return printer.dialect.label(label or "#2", show(variable), show(value))
        case e.Event("not", (e.Product(e.Event("not", (member,)), index, conditions),)):
            return _over("union", e.Product(member, index, conditions), printer)
        case e.Event(operator, operands):
            return spell(f"event {operator}", *(_event(operand, printer) for operand in operands))
        case e.Probability():
            return _probability(item, printer)
        case e.Average(body, weight):
            named = isinstance(weight, e.Density)
            below = f"{show(weight.point)} {spell('~')} {show(weight.law)}" if named else show(weight)
            return spell("average", printer.dialect.script("_", below), show(body))
        case e.ConditionalMean(operand, given):
            return spell("expectation", _under(show(operand), given, printer))
        case e.ConditionalCovariance(left, right, given):
            inside = show(left) if left == right else f"{show(left)}, {show(right)}"
            return call(spell("var" if left == right and left.is_scalar else "cov"), inside, given)
        case e.Divergence(left, right):
            return call(spell("divergence"), spell("against", show(left), show(right)))
        case e.CrossEntropy(left, right):
            return call("H", show(left) if left == right else f"{show(left)}, {show(right)}")
        case e.Entropy(law):
            return call("H", _listed(law.outcomes, printer), law.given)
        case e.MutualInformation(left, right, given):
            return call("I", f"{_listed(left, printer)}; {_listed(right, printer)}", given)
        case e.Distributed(variable, law, given):
            return f"{_under(show(variable), given, printer)} {spell('~')} {show(law)}"
        case e.IndependentGiven((group,), given, identical):
            words = "are i.i.d." if identical else "are independent"
            return spell("words", _under(_listed(group, printer), given, printer), words)
        case e.IndependentGiven(groups, given):
            sides = (
                _listed(group, printer) if len(group) == 1 else call("", _listed(group, printer)) for group in groups
            )
            return _under(spell("independent").join(sides), given, printer)
        case e.Valued(variable, _, e.Index() as index):
            return spell("in set", show(variable), spell("run", *map(show, _ends(index))))
        case e.Valued(variable, discrete):
            return spell("words", show(variable), "is discrete" if discrete else "is continuous")
    return None


def _ends(index: e.Index) -> tuple[e.Expression, e.Expression]:
    return number(index.start), count(index.size + index.start - 1)


def _under(text: str, given: Sequence[e.Expression], printer: Any) -> str:
    return printer.spell("given", text, _listed(given, printer)) if given else text


def _listed(parts: Sequence[e.Expression], printer: Any) -> str:
    return ", ".join(_outcome(part, printer) for part in parts)


def _outcome(part: e.Expression, printer: Any) -> str:
    match part:
        case e.Indicator(condition):
            return printer.show(condition)
        case e.Product(e.Takes() as body, index, conditions) if all(
            x.left == index and x.operator in ("<=", ">=") for x in conditions
        ):
            ends = dict(zip((">=", "<="), _ends(index), strict=True)) | {x.operator: x.right for x in conditions}
            return printer.spell("run", *(_at_place(body, index, end, printer) for end in ends.values()))
        case e.Product():
            return _over("intersection", part, printer)
    return printer.show(part)


def _at_place(takes: e.Takes, index: e.Index, place: e.Expression, printer: Any) -> str:
    """The last of x₁, …, xₙ is at a place that no node can hold, so it is put into the member's name."""
    value = takes.value.body if isinstance(takes.value, e.Named) else takes.value
    if isinstance(value, e.Entry) and isinstance(value.operand, e.Symbol) and value.args[1:] == (index,):
        return printer.show(value.operand) + printer.dialect.script("_", printer.show(place))
    if isinstance(value, e.Member) and value.places == (index,):
        return printer.dialect.label(
            value.symbol.label or f"{default_label(value.symbol.name)}_{{#1}}", printer.show(place)
        )
    return printer.spell("at", printer.show(takes), f"{printer.show(index)} = {printer.show(place)}")


def _over(sign: str, events: e.Product, printer: Any) -> str:
    where = ", ".join(map(printer.show, events.conditions or (events.index,)))
    return f"{printer.spell(sign)}{printer.dialect.script('_', where)} {_event(events.body, printer)}"


def _event(operand: e.Expression, printer: Any) -> str:
    plain = not isinstance(operand, e.Event | e.Indicator) or getattr(operand, "operator", "") == "not"
    return _outcome(operand, printer) if plain else printer.spell("bracket", _outcome(operand, printer))


def _probability(item: e.Probability, printer: Any) -> str:
    label, parameters = item.label or default_label(item.measure), list(map(printer.show, item.parameters))
    head = printer.dialect.label(label.removesuffix("#0"), *parameters)
    if all(isinstance(part, e.Takes) and not part.label for part in item.outcomes):
        return head
    inside = _under(_listed(item.outcomes, printer), item.given, printer)
    rest = ", ".join(text for place, text in enumerate(parameters, 1) if not re.search(f"#[0{place}]", label))
    return head + printer.spell("bracket", f"{inside}; {rest}" if rest else inside)


def _law(law: e.Law, point: str, printer: Any) -> str:
    head, parameters = printer.spell(f"law {law.name}"), law.parameters
    if law.name == "Student's t":
        head += printer.dialect.script("_", printer.show(parameters[0]))
        parameters = () if parameters[1:] == (number(0), number(1)) else parameters[1:]
    inside = ", ".join(map(printer.show, parameters))
    inside = printer.spell("given", point, inside) if point and inside else point or inside
    return head + (inside and printer.spell("bracket", inside))
