"""Verdicts: proof and testing, joined."""

from numeric.checking.deciding import Disagreement
from numeric.checking.judging import check, judge, judge_readings
from numeric.checking.repairs import repairs_for
from numeric.checking.results import Repair, Result, Verdict

__all__ = ["Disagreement", "Repair", "Result", "Verdict", "check", "judge", "judge_readings", "repairs_for"]
