"""What each link of a chain does: it defines, supposes or derives. No verdict has a part in this."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from derive.binding import customs
from derive.binding.heads import Definition, components_of, listing_of, range_of
from derive.binding.references import index_name, letters_of, plain_reference
from derive.binding.usage import names_in
from derive.documents import forms, prose
from derive.documents.differences import changed_part
from derive.documents.ledger import THEOREMS, Fact, Ledger, Sort, definition_in, key_of, reach
from derive.documents.objectives import objectives_for
from derive.documents.prose import Cue
from derive.documents.statements import Statement
from derive.tex import syntax as s

EQUAL = ("=", ":=", "=:")
LAWS = ("~", "iid", "ind")
_ORDERS = ("<", "<=", ">", ">=", "!=", "succ", "succeq", "prec", "preceq")
_SUPPOSING = (Cue.DEFINES, Cue.SUPPOSES, Cue.RESTRICTS)
_JUST_BEFORE = 4  # statements


class Role(Enum):
    DECLARES = auto()
    DEFINES = auto()
    EXEMPLIFIES = auto()  # gives a letter a number
    UPDATES = auto()
    SUPPOSES = auto()  # a property, which lasts
    CONSTRAINS = auto()  # an equation or an inequality, which the next steps may use
    DERIVES = auto()
    STATES = auto()  # perhaps a claim, and perhaps a condition or a new definition
    NOTHING = auto()  # no claim that could be true or false here, such as x → 0


@dataclass(frozen=True)
class Plan:
    role: Role
    link: s.Chain
    definition: Definition | None = None  # what it binds, also when it is a claim
    solves: bool = False  # its left side is a variable of the equations before it
    restates: Fact | None = None  # an earlier statement of the same left side


def _claims(statement: Statement) -> Role:
    return Role.DERIVES if statement.cue is Cue.CONCLUDES else Role.STATES


def _is_bound(link: s.Chain) -> bool:
    """An inequality between letters and numbers, as in λ > 0 or 1 ≤ i < n."""
    return all(plain_reference(each) or forms.is_constant(each) or len(s.listed(each)) > 1 for each in link.members)


def _has_meaning(item: s.Syntax, ledger: Ledger) -> bool:
    """Whether a definition or a law says what a letter of the item is."""
    names = names_in(item)
    laws = (
        fact for fact in ledger.about(names, Sort.PROPERTY) if set(getattr(fact.clause, "relations", ())) & set(LAWS)
    )
    return any(laws) or any(fact.subjects & names for fact in ledger.about(names, Sort.DEFINITION))


def _solves(statement: Statement, definition: Definition, ledger: Ledger) -> bool:
    """Whether the left side is a variable of an equation, a gradient or a loss that has just been stated."""
    if definition.parameters is not None or statement.cue in (Cue.DEFINES, Cue.RESTRICTS):
        return False
    names = forms.solved_names(definition.reference)
    for fact in ledger.having(Sort.EQUATION):
        is_next = fact.number == ledger.number - 1 and statement.display
        is_drawn = statement.cue is Cue.CONCLUDES and ledger.number - fact.number <= _JUST_BEFORE
        # The rows of a list of results each give one letter, and none is solved for another.
        is_result = plain_reference(fact.clause.children[0]) and not names & names_in(fact.clause.children[0])
        if (is_drawn or is_next) and names & fact.names and not is_result:
            return True
    is_announced = prose.SETS_TO_ZERO.search(statement.words) or prose.OPTIMISES.search(statement.words)
    is_estimate = statement.cue is Cue.CONCLUDES and forms.is_decorated(definition.reference)
    return bool((is_announced or is_estimate) and objectives_for(names, ledger)) and not forms.is_optimum(
        definition.body
    )


def _of_name(statement: Statement, link: s.Chain, definition: Definition, ledger: Ledger) -> Plan:
    """The role of `name = …`."""
    (left, right), cue, name = link.members, statement.cue, definition.reference.name
    is_value = isinstance(right, s.Name) and right.stem.islower() and s.stem_of(left) in customs.RANDOM_SCALARS
    if (is_value or (name.isupper() and s.is_letter(right, name.lower()))) and not statement.display:
        return Plan(Role.NOTHING, link)  # the event X = x, or Zᵢ = k
    first = right.items[0] if isinstance(right, s.Terms) else right
    if left in s.factors_of(first) and (isinstance(right, s.Terms) or link.relations == (":=",)):
        return Plan(Role.UPDATES, link)
    if link.relations != (":=",) and _solves(statement, definition, ledger):
        is_next_row = isinstance(statement.clause, s.Chain) and statement.clause.starts_row and cue is not Cue.SUPPOSES
        return Plan(Role.DERIVES if is_next_row else _claims(statement), link, definition, solves=True)
    if prose.PICKS.search(statement.words) and cue is Cue.SUPPOSES and definition.parameters is None:
        return Plan(Role.CONSTRAINS, link)
    is_level = forms.is_zero(right) or (forms.is_number(right) and ledger.binding(key_of(definition)))
    if definition.parameters and is_level and cue is not Cue.DEFINES:
        return Plan(Role.CONSTRAINS, link)
    if definition.parameters and s.factors_of(left)[:1] == s.factors_of(right)[:1] and len(s.factors_of(right)) == 2:
        return Plan(Role.CONSTRAINS if cue in _SUPPOSING else _claims(statement), link)  # k(a, b) = k(b, a)
    if forms.is_constant(right) and definition.parameters is None:
        is_convention = cue is Cue.DEFINES and definition.reference.slots and forms.is_number(right)
        return Plan(Role.DEFINES if is_convention else Role.EXEMPLIFIES, link, definition)
    earlier = ledger.binding(key_of(definition))
    others = [fact for fact in ledger.having(Sort.DEFINITION) if fact is not earlier and ledger.is_near(fact)]
    is_count = name in customs.COUNTS and definition.reference.slots  # Nₖ is not the N that a sum runs to
    if definition.parameters is None and not is_count and name in reach([right], others):
        if name not in names_in(right) or left not in list(right.walk()):
            if cue is Cue.CONCLUDES and name not in names_in(right):
                return Plan(Role.DERIVES, link)  # a definition solved for another of its letters
            return Plan(Role.UPDATES, link)  # a fixed point, as in EM, or one of a family
        return Plan(Role.CONSTRAINS if cue in _SUPPOSING else Role.STATES, link)
    is_case = (
        earlier is not None
        and statement.region.block != earlier.region.block
        and not statement.display
        and prose.has_cases(statement.words)
    )
    if link.relations == (":=",) or cue in _SUPPOSING or earlier is None or is_case:
        return Plan(Role.DEFINES, link, definition)
    is_announced = earlier.region.is_in(*THEOREMS) and statement.region.is_in("proof")
    is_recalled = (
        cue is Cue.CONCLUDES and ledger.is_current(earlier) and earlier.region.section == ledger.region.section
    )
    if is_announced or not (ledger.is_near(earlier) or is_recalled):
        return Plan(Role.DEFINES, link, definition)
    return Plan(_claims(statement), link, definition, restates=earlier)


def _of_law(statement: Statement, link: s.Chain, ledger: Ledger) -> Plan:
    left = link.members[0]
    subject = left.items[0] if isinstance(left, s.Group) and left.given else left
    is_plain = all(plain_reference(each) for each in forms.cells_of(subject))
    is_announced = statement.cue is Cue.CONCLUDES and statement.display
    is_new = is_plain and not (is_announced or _has_meaning(subject, ledger))
    is_defined = any(fact.subjects & names_in(subject) for fact in ledger.about(names_in(subject), Sort.DEFINITION))
    is_recalled = is_plain and statement.cue is Cue.NONE and not (statement.display and is_defined)
    is_supposed = statement.cue in _SUPPOSING or link.relations != ("~",)
    return Plan(Role.SUPPOSES if is_supposed or is_new or is_recalled else _claims(statement), link)


def _of_order(statement: Statement, link: s.Chain, ledger: Ledger) -> Plan:
    concludes = statement.cue is Cue.CONCLUDES
    if (
        _is_bound(link)
        and not (statement.implied and statement.display)
        and not (concludes and _has_meaning(link.members[0], ledger))
    ):
        return Plan(Role.SUPPOSES, link)
    is_constraint = not (concludes or statement.display) and any(map(forms.is_constant, link.members))
    return Plan(Role.CONSTRAINS if statement.cue in _SUPPOSING or is_constraint else _claims(statement), link)


def _is_objective_of_em(link: s.Chain) -> bool:
    """Q(θ | θ₀) is written like a probability, but is a mean of logarithms."""
    left, right = link.members
    has_log = any(s.operator_of(part) == "log" for part in right.walk())
    return has_log and s.stem_of(s.factors_of(left)[0]) == "Q"


def _is_derived_function(link: s.Chain) -> bool:
    """Whether it gives a derivative of f, by primes, in terms of f."""
    head, *rest = s.factors_of(link.members[0])
    is_primed = isinstance(head, s.Sup) and s.is_mark(head.script, "'") and len(rest) == 1
    is_limit = s.operator_of(s.factors_of(link.members[1])[0]) == "lim"
    return is_primed and is_limit and any(other == s.core_of(head) for other, _ in forms.calls_in(link.members[1]))


def _is_known_function(member: s.Syntax, ledger: Ledger) -> bool:
    """Whether it is Γ(n) or I(X; Y), and the text has not given the letter a meaning of its own."""
    head, *rest = s.factors_of(member)
    bracket = s.bracket_of(rest[0]) if len(rest) == 1 and isinstance(head, s.Name) else None
    if not bracket or ledger.about({s.stem_of(head)}, Sort.DEFINITION):
        return False
    is_random = all(s.stem_of(item) in customs.RANDOM_SCALARS for item in bracket.children)
    is_information = is_random and s.stem_of(head) in (*customs.ENTROPIES, customs.INFORMATION)
    return is_information or customs.SPECIAL_FUNCTIONS.get(s.stem_of(head)) == "gamma"


def _law_of(member: s.Syntax, ledger: Ledger) -> Fact | None:
    """The law that has just been given to the variable of p(x), f_X(x) or F_X(x)."""
    head, *rest = s.factors_of(member)
    bracket = s.bracket_of(rest[0]) if len(rest) == 1 else None
    if not bracket or not (forms.is_probability(member) or forms.names_variable(head)):
        return None
    subject = s.scripts_of(head)[0] if forms.names_variable(head) else bracket.items
    subject = tuple(s.left_of(each) for each in subject)  # the X of X = 0
    found = ledger.binding((True, subject[0])) if len(subject) == 1 and not bracket.given else None
    return found if found and ledger.is_near(found) else None


def _is_part_of_defined(member: s.Syntax, ledger: Ledger) -> bool:
    """Whether it is an entry, a row or a column of a product that has just been given a name."""
    reference = plain_reference(member)
    if not reference or len(reference.slots) != 2:
        return False
    whole = ledger.binding((reference.placing([True, True]).name, "", None))
    is_picked = all(index_name(slot.item) or s.is_mark(slot.item, ":") for slot in reference.slots)
    return bool(whole and is_picked and ledger.is_near(whole) and isinstance(whole.clause.children[1], s.Factors))


def _of_equation(statement: Statement, link: s.Chain, ledger: Ledger) -> Plan:
    (left, right), cue = link.members, statement.cue
    claim = Plan(_claims(statement), link, restates=ledger.binding(("stated", left)))
    if claim.restates and statement.display and cue is Cue.NONE and forms.is_operation(left):
        claim = replace(claim, role=Role.DERIVES)
    is_set = isinstance(right, s.Group) and right.opening == "{" and len(right.children) > 1 and plain_reference(left)
    if listing_of(link) or components_of(link) or is_set:
        return Plan(Role.DEFINES, link, definition_in(link))
    if forms.is_probability(left) and forms.is_of_chance(right) and not _is_objective_of_em(link):
        is_supposed = cue in (Cue.SUPPOSES, Cue.RESTRICTS) and prose.is_firm(statement.words)
        return Plan(Role.CONSTRAINS, link) if is_supposed else claim
    if _is_derived_function(link) or (cue is Cue.CONCLUDES and _is_known_function(left, ledger)):
        return replace(claim, role=Role.DERIVES)
    if cue not in (Cue.SUPPOSES, Cue.RESTRICTS) and link.relations == ("=",):
        if _is_part_of_defined(left, ledger):
            return replace(claim, role=Role.DERIVES)
        if cue is not Cue.DEFINES and _law_of(left, ledger):
            return replace(claim, role=Role.DERIVES, definition=definition_in(link))
    if (definition := definition_in(link)) and not s.is_letter(left, *customs.IDENTITY):
        return _of_name(statement, link, definition, ledger)
    if (forms.is_derivative(left) and forms.is_zero(right)) or forms.is_zero(left):
        return Plan(Role.CONSTRAINS, link)
    is_moment, backwards = bool(forms.moment_operands(left)), s.equation(right, left)
    names_right = (link.relations == ("=:",) or cue is Cue.DEFINES) and not (is_moment or _has_meaning(right, ledger))
    if names_right and s.stem_of(right) not in customs.IDENTITY and (definition := definition_in(backwards)):
        return Plan(Role.DEFINES, backwards, definition)
    is_model = (is_moment or forms.is_probability(left)) and not forms.is_of_chance(right) and not claim.restates
    is_plain = forms.is_probability(left) or all(
        len(set(letters_of(each))) == 1 for each in forms.moment_operands(left)
    )
    if is_model and (cue in _SUPPOSING or (cue is Cue.NONE and is_plain and not _has_meaning(left, ledger))):
        return Plan(Role.SUPPOSES, link)
    laws = [ledger.binding((True, each)) for each in forms.moment_operands(left)]
    if cue is Cue.NONE and laws and all(law and ledger.is_near(law) for law in laws):
        return replace(claim, role=Role.DERIVES)
    is_explained = cue is Cue.DEFINES and forms.is_operation(left)  # "where ∇f = …"
    is_worked_out = (is_explained or not prose.is_firm(statement.words)) and not forms.is_constant(right)
    return Plan(Role.CONSTRAINS, link) if cue in _SUPPOSING and not is_worked_out else claim


def _with_constant(link: s.Chain, ledger: Ledger) -> Plan | None:
    """f(x) ∝ … defines f, with an unknown factor, if nothing else does."""
    left, right = link.members
    head = s.factors_of(left)[0]
    is_law = any(bracket.given for _, bracket in forms.calls_in(left)) and s.stem_of(head) in customs.NORMAL
    if head is left or is_law or forms.has_probability(link) or len(s.stem_of(head)) != 1:
        return None
    constant = s.Sub(head.span, s.Name(head.span, "kappa"), (s.core_of(head),))
    scaled = s.Factors(right.span, (constant, s.Mark(right.span, "·"), s.Group(right.span, "(", (right,))))
    defining = replace(link, members=(left, scaled), relations=("=",))
    definition = definition_in(defining)
    is_new = definition and definition.parameters and not ledger.binding(key_of(definition))
    return Plan(Role.DEFINES, defining, definition) if is_new else None


def _first(statement: Statement, link: s.Chain, ledger: Ledger) -> Plan:
    relation = link.relations[0]
    if relation in LAWS:
        return _of_law(statement, link, ledger)
    if relation in _ORDERS:
        return _of_order(statement, link, ledger)
    if relation == "perp":
        return Plan(Role.SUPPOSES, link)
    if relation in EQUAL:
        return _of_equation(statement, link, ledger)
    if relation == "propto" and (scaled := _with_constant(link, ledger)):
        return scaled
    if relation == "propto" and statement.cue in _SUPPOSING and prose.is_firm(statement.words):
        return Plan(Role.CONSTRAINS, link)
    return Plan(_claims(statement), link, restates=ledger.binding(("stated", link.members[0])))


def _names_its_left(chain: s.Chain, place: int, ledger: Ledger) -> Definition | None:
    """The definition in `… = P`, where P is a new name."""
    link = chain.between(place, place + 1)
    definition = definition_in(s.equation(link.members[1], link.members[0]))
    if definition is None or link.relations[0] not in EQUAL or ledger.binding(key_of(definition)):
        return None
    name = definition.reference.name
    is_known = name in (
        *customs.COUNTS,
        *customs.DIMENSIONS,
        *customs.IDENTITY,
        *ledger.reach(chain.members[: place + 1]),
    )
    is_known |= any(name in fact.names for fact in ledger.having(Sort.PROPERTY) if ledger.is_current(fact))
    is_new = not (
        is_known or forms.is_probability(link.members[1]) or ledger.about({name}, Sort.DECLARATION, Sort.PROPERTY)
    )
    return definition if is_new or link.relations != ("=",) else None


def _names_a_part(link: s.Chain, ledger: Ledger) -> Plan | None:
    """The right side repeats the left, but for a new letter in place of some factors."""
    old, new = changed_part(*link.members)
    reference = plain_reference(new)
    if not reference or new is link.members[1] or len(old.children) < 2 or plain_reference(old):
        return None
    defining = s.Chain(link.span, (new, old), ("=",), (), link.signs)
    names = {reference.name, reference.split(customs.INDICES.__contains__).name}
    is_known = names & ledger.reach([link.members[0]]) or reference.letter.stem in customs.IDENTITY
    is_new = not (is_known or ledger.about(names, *Sort))
    is_worth_a_name = reference.slots or reference.letter.accents or len(letters_of(old)) > 2
    definition = definition_in(defining) if is_new and is_worth_a_name else None
    return Plan(Role.DEFINES, defining, definition) if definition else None


def _later(statement: Statement, chain: s.Chain, place: int, ledger: Ledger) -> Plan:
    link = chain.between(place, place + 1)
    (left, right), (relation,) = link.members, link.relations
    is_supposed = statement.cue in (Cue.SUPPOSES, Cue.RESTRICTS)
    if relation in LAWS or (place and chain.relations[place - 1] in LAWS):
        first = next(number for number, each in enumerate(chain.relations) if each in LAWS)
        return Plan(Role.DERIVES, s.Chain(link.span, (chain.members[first], right), ("~",), (), link.signs))
    if relation in _ORDERS and _is_bound(chain):
        return Plan(Role.SUPPOSES, link)
    if relation in _ORDERS and statement.cue is Cue.DEFINES and not statement.display:
        return Plan(Role.CONSTRAINS, link)
    if any(map(forms.is_zero, link.members)) and relation in EQUAL and forms.is_derivative(chain.members[0]):
        return Plan(Role.CONSTRAINS, link)
    is_picked = prose.PICKS.search(statement.words) and not forms.is_operation(left)
    if is_supposed and (is_picked or forms.is_constant(right) or relation not in EQUAL or not statement.display):
        return Plan(Role.CONSTRAINS, link)
    is_second_name = (
        place == 1 and relation in EQUAL and plain_reference(chain.members[0]) and not forms.has_probability(right)
    )
    is_second_name = is_second_name and s.factors_of(left)[0] != s.factors_of(right)[0]
    if (relation == ":=" or is_second_name) and (definition := definition_in(link)):
        is_introduced = definition.parameters and not statement.display and statement.cue is not Cue.CONCLUDES
        if is_introduced or not ledger.binding(key_of(definition)):
            return Plan(Role.DEFINES, link, definition)
    if relation in EQUAL and (named := _names_a_part(link, ledger)):
        return named
    if definition := _names_its_left(chain, place, ledger):
        return Plan(Role.DEFINES, s.equation(right, left), definition)
    return Plan(Role.DERIVES, link)


def plan_for(statement: Statement, place: int, ledger: Ledger) -> Plan:
    """The role of one link, given the facts before it."""
    chain = statement.clause
    assert isinstance(chain, s.Chain)
    link, relation = chain.between(place, place + 1), chain.relations[place]
    if relation == "in" or (relation == "to" and getattr(link.members[0], "given", False)):
        return Plan(Role.DECLARES, replace(link, members=(chain.members[0], link.members[1])))
    if range_of(link):
        return Plan(Role.DECLARES, link)
    if forms.is_hypothesis(chain.members[0]):
        return Plan(Role.NOTHING, link)
    if relation == "gets":
        return Plan(Role.UPDATES, link)
    if any(s.is_mark(each, "…") for each in link.members):
        return Plan(Role.NOTHING, link)
    if relation not in (*EQUAL, *_ORDERS, *LAWS, "perp", "propto", "approx") or len(s.listed(link.members[1])) > 1:
        return Plan(Role.NOTHING, link)
    if statement.given:
        definition = definition_in(link) if relation in EQUAL else None
        return Plan(Role.DEFINES if definition else Role.SUPPOSES, link, definition)
    return _later(statement, chain, place, ledger) if place or statement.continued else _first(statement, link, ledger)
