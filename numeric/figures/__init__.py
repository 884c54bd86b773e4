"""The figures of the lessons, which handouts and widgets share."""
