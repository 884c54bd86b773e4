"""One state of a text in the editor: its findings, their quick fixes, and what to say about a place in it."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from derive.documents.statements import Entry
from derive.errors import InputError
from derive.scanning import scan
from numeric.checking import Verdict
from numeric.documents import Finding, check_scanned
from numeric.documents.fixes import Fix
from numeric.documents.memory import Memory

_MOST_TRIES = 4  # edits that are checked for one repair


class Outdated(BaseException):
    """The text has changed, so nobody waits for this check. It is no Exception, which the checker would report."""


@dataclass
class Draft:
    path: Path
    text: str
    findings: list[Finding] = field(default_factory=list)
    error: str = ""  # why nothing could be checked
    memory: Memory = field(default_factory=Memory)
    _fixes: dict[int, Fix | None] = field(default_factory=dict)

    @classmethod
    def checked(
        cls,
        path: Path,
        text: str,
        memory: Memory | None = None,
        is_outdated: Callable[[], bool] = lambda: False,
        forgets: bool = True,
    ) -> "Draft":
        def watched(entries: Sequence[Entry]) -> Iterator[Entry]:
            for entry in entries:
                if is_outdated():
                    raise Outdated
                yield entry

        text = re.sub(r"\r\n?", "\n", text)
        memory = memory or Memory()
        try:
            with memory.in_use(forgets):
                report = check_scanned(scan(path, text), progress=watched)
        except InputError as error:
            return cls(path, text, error=str(error))
        except Exception as error:
            return cls(
                path, text, error=f"chalkproof failed, through no fault of the text; please report it: {error!r}"
            )
        return cls(path, text, [finding for finding in report.findings if finding.file == path], memory=memory)

    @property
    def flagged(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_flagged]

    def fix_for(self, finding: Finding) -> Fix | None:
        """The smallest edit after which the step is accepted."""
        if id(finding) not in self._fixes:
            own = (fix for fix in finding.fixes if fix.span.source is finding.span.source)
            tried: Iterable[Fix] = list(dict.fromkeys(own))
            tried = dict.fromkeys([*itertools.islice(tried, _MOST_TRIES - 1), *list(tried)[-1:]])
            self._fixes[id(finding)] = next((fix for fix in tried if self._mends(fix, finding)), None)
        return self._fixes[id(finding)]

    def _mends(self, fix: Fix, finding: Finding) -> bool:
        edited = Draft.checked(self.path, fix.text, self.memory, forgets=False)
        place = self.findings.index(finding)
        return len(edited.findings) == len(self.findings) and edited.findings[place].verdict in (
            Verdict.PROVED,
            Verdict.TESTED,
        )

    def at(self, offset: int) -> Finding | None:
        """The step at a place. A member that two steps share belongs to the one that leads to it."""
        around = [finding for finding in self.findings if finding.extent.start <= offset < finding.extent.end]
        return min(around, key=lambda finding: (offset < finding.span.start, finding.span.end), default=None)
