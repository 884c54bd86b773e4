"""`chalkproof list`."""


def run() -> None:
    """List the lessons."""
    from derive.lessons import CORE, NAMES, SUMMARIES

    width = max(map(len, NAMES))
    rows = [f"  {name:{width}}  {summary}" for name, summary in SUMMARIES.items()]
    print("Core lessons", *rows[: len(CORE)], "", "Further lessons", *rows[len(CORE) :], sep="\n")
    print("\nRead one with `chalkproof show ridge`; check it with `chalkproof verify ridge`.")
