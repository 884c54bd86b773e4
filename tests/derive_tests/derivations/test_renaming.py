import pytest

import derive
from derive.derivations import renamed
from derive.errors import InputError
from derive.lessons import lesson, lessons


def text_of(name, *notation):
    return renamed([lesson(name)], notation)[0].to_text(200)


def test_formulas_prose_and_reasons_are_all_renamed():
    text = text_of("normal-equations", "X=A", "theta=w")
    assert "w = (AᵀA)⁻¹Aᵀy" in text and "every column of A" in text and "Aᵀ is the adjoint of A" in text
    assert "θ" not in text and "X" not in text


def test_a_swap_works_and_a_second_swap_undoes_it():
    swapped = renamed([lesson("ridge")], ["theta=psi", "psi=theta"])
    assert "θ = (XᵀX + αI)⁻¹Xᵀy" in swapped[0].to_text()
    assert renamed(swapped, {"theta": "psi", "psi": "theta"})[0].to_latex() == lesson("ridge").to_latex()


def test_sizes_indices_and_names_built_on_a_symbol_follow():
    assert "E_λ(θ)" in text_of("ridge", r"\alpha=λ")
    assert "w*" in text_of("gradient-descent", "theta=w")
    assert "(1/M) ∑ᵢ (rᵢ + tψₖ(xᵢ))²" in text_of("gradient", "N=M", "n=i", "phi=psi")


def test_a_letter_that_only_a_label_shows_is_renamed_and_guarded():
    assert "φₖ(tₙ)" in text_of("gradient", "x=t", "t=h")
    with pytest.raises(InputError, match="already uses x"):
        text_of("gradient", "w=x")


def test_renamed_steps_still_hold():
    for step in renamed([lesson("cost-expansion")], ["N=n", "X=Phi", "i=j"])[0].steps:
        assert derive.prove(step.statement, step.hypotheses)


def test_the_whole_syllabus_takes_the_notation_of_the_slides():
    for each in renamed(lessons(), ["X=A", "theta=w"]):
        assert "θ" not in each.to_text()


@pytest.mark.parametrize(
    ("notation", "message"),
    [
        (["theta=v"], "cannot rename theta to v: the lesson ridge already uses v"),
        (["theta=N"], "already uses N"),
        (["theta=w", "psi=w"], "would also use w for psi"),
        (["X=I"], "the identity matrix"),
        (["theta=w", "theta=q"], "cannot become both"),
        (["omega=w"], "no symbol 'omega'"),
        (["theta"], "write OLD=NEW"),
        (["theta="], "not a name"),
        ([r"theta=\input{x}"], "not a name"),
    ],
)
def test_a_bad_notation_is_refused(notation, message):
    with pytest.raises(InputError, match=message):
        renamed([lesson("ridge")], notation)
