import pytest

from numeric.documents import check_document


@pytest.fixture
def last_verdict(tmp_path):
    def last_verdict(*lines):
        path = tmp_path / "notes.md"
        path.write_text("\n\n".join(lines), "utf-8")
        return str(check_document(path).findings[-1].verdict)

    return last_verdict


@pytest.mark.parametrize(("below", "verdict"), [("B=b", "proved"), ("A=a", "refuted")])
def test_an_event_in_the_prose_defines_nothing(last_verdict, below, verdict):
    before = r"We have $P(\emptyset) = 0$. Both $A=a$ and $B=b$ may happen."
    assert last_verdict(before, rf"Hence $$P(A=a|B=b) = P(A=a,B=b)/P({below}).$$") == verdict


def test_independence_does_not_excuse_a_slip_in_bayes_rule(last_verdict):
    odds = r"\frac{P(Z=1|x)}{P(Z=0|x)} = \frac{P(Z=1)}{P(Z=0)} \frac{p(x|Z=1)}{p(x|Z=1)}"
    assert last_verdict(f"Therefore $${odds}.$$") == "refuted"


def test_a_variable_seen_at_0_and_1_has_no_other_values(last_verdict):
    assert last_verdict("So $$P(D=1) = P(D=1, H=0) + P(D=1, H=1).$$") == "proved"


def test_a_quoted_definition_does_not_block_the_next_step(last_verdict):
    laws = r"Let $$P: X \sim \mathrm{Bern}(a)$$ and $$Q: X \sim \mathrm{Bern}(b).$$"
    quoted = r"$$\mathrm{KL}[P||Q] = \sum_x p(x) \ln \frac{p(x)}{q(x)}$$"
    step = r"So $$\mathrm{KL}[P||Q] = a \ln\frac{a}{b} + (1-a) \ln\frac{1-a}{1-b}.$$"
    assert last_verdict(laws, quoted, step) == "proved"


def test_angle_brackets_round_one_item_make_no_vector_of_it(last_verdict):
    law = r"Let $x \sim \mathrm{Gam}(a, b)$."
    assert last_verdict(law, r"Then $$\langle b x \rangle = a.$$") == "proved"


def test_mu_may_be_the_mean(last_verdict):
    assert last_verdict(r"Let $X$ be a random variable. Then $$E[(X - \mu)^2] = E[(X - E[X])^2].$$") == "proved"
