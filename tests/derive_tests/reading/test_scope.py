"""The two stages, as a reader of whole documents uses them."""

import pytest

from derive.errors import InputError
from derive.old_reading import Scope, clauses, fault_of, read
from derive.old_reading import syntax as s


def clause(latex):
    (only,) = clauses(latex)
    return only


def test_a_formula_falls_into_clauses_and_remarks():
    found = clauses(r"a &= b \\ &= c, \quad d > 0 \Rightarrow A \text{ is symmetric}")
    assert [type(each) for each in found] == [s.Chain, s.Chain, s.Remark, s.Property]
    assert [member.span.text for member in found[0].members] == ["a", "b", "c"]


def test_an_unread_member_leaves_the_other_links():
    chain = clause(r"\foo{x} = 2a = a + a")
    assert isinstance(chain.members[0], s.Unread)
    assert str(read(chain.between(1, 2), Scope())[0].links[0]) == "2a = a + a"


def test_a_name_can_be_redefined_without_changing_the_earlier_scope():
    first = Scope().add(clause("u = a")).add(clause("v = 2u"))
    second = first.define(clause("u = b"))
    meanings = [read(clause("v"), scope)[0].members[0].symbols for scope in (first, second)]
    assert [[symbol.name for symbol in symbols] for symbols in meanings] == [["a"], ["b"]]


def test_an_update_rule_is_no_definition():
    assert Scope().definable(clause(r"w = w - \eta g")) is None


def test_a_document_infers_shapes_from_other_formulas_and_says_so():
    formulas = [clause(r"X^T X \theta = X^T y"), clause(r"r = y - X\theta")]
    reading = read(clause("r + r = 2r"), Scope(document=True).surveyed(formulas))[0]
    assert reading.guessed["r"].startswith("a vector")


def test_an_undefined_function_is_named_as_missing():
    with pytest.raises(InputError) as caught:
        read(clause(r"\nabla_w J(w) = w"), Scope(document=True))
    assert fault_of(caught.value).missing == ("J",)


def test_a_matrix_written_with_its_own_entries_is_not_circular():
    scope = Scope(document=True).add(clause(r"X = \begin{pmatrix} 1 & x_1 \\ \vdots & \vdots \\ 1 & x_N \end{pmatrix}"))
    assert str(read(clause("X"), scope)[0].members[0].shape) == "(N, 2)"


def test_in_a_document_only_an_unbracketed_sum_may_take_in_the_next_term():
    counts = [len(read(clause(latex), Scope(document=True))) for latex in (r"\sum_i x_i + c", r"\sum_i [x_i + 1] + c")]
    assert counts == [2, 1]
