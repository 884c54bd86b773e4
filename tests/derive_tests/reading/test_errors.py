"""What cannot be read is refused, with the place and the cause."""

import contextlib
import random
import re

import pytest

from derive.errors import InputError, LimitError
from derive.reading import fault_of, parse, read_claim
from tests.derive_tests.reading.test_textbook import textbook_cases


def test_an_error_shows_the_line_a_caret_and_what_to_try():
    with pytest.raises(InputError) as caught:
        parse(r"x + \lamda y")
    assert str(caught.value).splitlines() == [
        r"unknown command \lamda",
        r"    x + \lamda y",
        "        ^^^^^^",
        r"Did you mean \lambda?",
    ]


@pytest.mark.parametrize(
    ("latex", "place", "cause"),
    [
        (r"\frac{a}{b + c", "{", "never closed"),
        ("(a + b))", ")", "closes nothing"),
        (r"\|a + b", r"\|", "never closed"),
        ("a + ", "", "ends where a value should follow"),
        ("x^10", "1", "only one digit"),
        (r"\int x", r"\int x", "does not name its variable"),
        (r"a + \dots + z", r"\dots", "dots"),
        (r"\nabla_w L", "L", "how L depends on w"),
        ("a # b", "#", "unknown character"),
        (r"a = b \text{ unless it rains}", r"\text{ unless it rains}", "not understood"),
        ("", "", "no formula"),
    ],
)
def test_a_refusal_points_at_its_cause(latex, place, cause):
    with pytest.raises(InputError) as caught:
        parse(latex)
    fault = fault_of(caught.value)
    assert fault.span.text == place
    assert cause in fault.cause


@pytest.mark.parametrize(
    ("latex", "given"),
    [
        ("10^{10^{10}}", []),
        ("((2^{999})^{999})^{999}", []),
        ("(" * 5000 + "x" + ")" * 4999, []),
        (r"\hat" * 2000 + " x", []),
        ("x" * 5000, []),
        ("x," * 4000 + "x", []),
        ("9" * 5000, []),
        ("x " * 10**6, []),
        (r"\sum_{i=1}^{10^{12}} i", []),
        ("a_{30}", [f"a_{{{k + 1}}} = a_{{{k}}} a_{{{k}}} + 1" for k in range(1, 30)]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_input_past_a_limit_is_refused(latex, given):
    with pytest.raises(LimitError, match="past the limit"):
        parse(latex, given)


def test_damaged_claims_raise_only_input_errors():
    rng, cases = random.Random(0), list(textbook_cases())
    pieces = [piece for _, claim, _ in cases for piece in re.findall(r"\\[A-Za-z]+|.", claim)]
    read = 0
    for _, claim, given in rng.sample(cases, 400):
        damaged = re.findall(r"\\[A-Za-z]+|.", claim)
        place = rng.randrange(len(damaged))
        damaged[place : place + rng.randint(0, 2)] = [rng.choice(pieces), " "]
        with contextlib.suppress(InputError):
            read += bool(read_claim("".join(damaged), given))
    assert 40 < read < 360
