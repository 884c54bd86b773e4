"""`chalkproof list`."""


def run() -> None:
    """List the lessons."""
    from derive.lessons import CORE, NAMES, PARTS

    width = max(map(len, NAMES)) + 1
    for part, summaries in PARTS.items():
        rows = (f"  {name + ' *' * (name in CORE):{width}} {summary}" for name, summary in summaries.items())
        print(part, *rows, "", sep="\n")
    print("They are in the order of a course; those with * are its core.")
    print("Read one with `chalkproof show ridge`; check it with `chalkproof verify ridge`.")
