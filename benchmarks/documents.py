"""Time `check_document` on notes of 100 formulas, and on ten times the text."""

import resource
import tempfile
import time
from pathlib import Path

from numeric.documents import check_document

# Ten formulas, one of them wrong. K differs from section to section, so that no result can be reused.
SECTION = r"""
## Penalty K

The cost is $$J(w) = \|Xw - y\|^2 + K\lambda \|w\|^2.$$ Multiplying out gives
$$J(w) = w^T X^T X w - 2 y^T X w + y^T y + K\lambda w^T w,$$ so the gradient is
$$\nabla_w J(w) = 2 X^T (Xw - y) + 2 \cdot K\lambda w$$ and the Hessian is
$$\nabla_w^2 J(w) = 2 X^T X + 2 \cdot K\lambda I.$$ We set $$X^T (Xw - y) + K\lambda w = 0$$ and find
$$\hat{w} = (X^T X + K\lambda I)^{-1} X^T y.$$

Let $$p = \frac{1}{1 + e^{-K z}}.$$ Then $$1 - p = \frac{e^{-K z}}{1 + e^{-K z}}$$ and
$$\log \frac{p}{1 - p} = K z,$$ while $$\frac{\partial p}{\partial z} = K p (1 + p).$$
"""


def main() -> None:
    print("| Formulas | Proved or tested | Refuted | Seconds | Peak memory |\n|---:|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for sections in (10, 100):
            path = Path(folder, "notes.md")
            path.write_text("".join(SECTION.replace("K", str(sections + k)) for k in range(sections)), "utf-8")
            start = time.process_time()
            counts = check_document(path).counts
            seconds = time.process_time() - start
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            accepted = counts["proved"] + counts["tested"]
            print(f"| {10 * sections} | {accepted} | {counts['refuted']} | {seconds:.1f} | {memory:.0f} MB |")


if __name__ == "__main__":
    main()
