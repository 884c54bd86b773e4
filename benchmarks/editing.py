"""Time the language server's check after an edit, in a chapter of 100 formulas, and watch its memory.

Run: python benchmarks/editing.py [EDITS]
"""

import random
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from chalkproof.editor.drafts import Draft
from numeric.documents.memory import Memory

SECTION = r"""
## Section {k}

Let $X \in \mathbb{{R}}^{{n \times p}}$, $y \in \mathbb{{R}}^n$, $w \in \mathbb{{R}}^p$ and $\lambda > 0$. The loss is
$$J(w) = \|y - Xw\|^2 + {k} \lambda \|w\|^2.$$
Expanding,
$$J(w) = y^T y - 2 w^T X^T y + w^T X^T X w + {k} \lambda w^T w,$$
so the gradient is
$$\nabla_w J = -2 X^T y + 2 X^T X w + {twice} \lambda w = 2 X^T (Xw - y) + {twice} \lambda w.$$
Setting $X^T (Xw - y) + {k} \lambda w = 0$ gives
$$\hat w = (X^T X + {k} \lambda I)^{{-1}} X^T y.$$
Note also that $(a + {k})^2 = a^2 + {twice} a + {square}$.
"""


def main() -> None:
    edits, draw = int(sys.argv[1]) if sys.argv[1:] else 1000, random.Random(0)
    sections = [SECTION.format(k=k, twice=2 * k, square=k * k) for k in range(2, 12)]
    with tempfile.TemporaryDirectory() as folder:
        path, times, memory = Path(folder, "chapter.md"), [], Memory()
        for number in range(edits + 1):
            place = draw.randrange(len(sections))
            old = draw.choice([r"2 w^T X^T y", r"2 X^T X w", r"a^2"])
            edited = sections[place].replace(old, f"{number + 3} {old.removeprefix('2 ')}")
            start = time.process_time()
            draft = Draft.checked(path, "".join([*sections[:place], edited, *sections[place + 1 :]]), memory)
            times.append(time.process_time() - start)
            assert draft.flagged
            if number in (0, edits // 10, edits // 2, edits):
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(f"after {number} edits: peak memory {peak:.0f} MB")
    print(f"first check {times[0]:.2f} s; median after an edit {statistics.median(times[1:]):.3f} s of CPU time")


if __name__ == "__main__":
    main()
