from derive.binding.scope import Scope
from derive.caching import kept
from derive.tex.clauses import clauses


def test_a_kept_value_belongs_to_one_object_and_not_to_its_equals():
    asked = []

    @kept
    def written(item):
        asked.append(item)
        return item.span.text

    (tight,), (loose,) = clauses("a+b"), clauses("a + b")
    assert tight == loose and hash(tight) == hash(loose)
    assert [written(tight), written(loose), written(tight)] == ["a+b", "a + b", "a+b"]
    assert len(asked) == 2


def test_a_formula_is_spelt_out_anew_only_in_a_scope_that_reads_it_otherwise():
    (formula,) = clauses(r"2 z^L = a b")
    labelled = Scope().noting(clauses(r"z^L \in \mathbb{R}^n"))
    assert Scope().spelt_out(formula) is formula
    assert labelled.spelt_out(formula) != formula
    assert labelled.noting(clauses("c = d")).spelt_out(formula) is labelled.spelt_out(formula)
