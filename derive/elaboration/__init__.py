"""Turn syntax into nodes, in a scope. `readings.py` is the way in, and `context.py` holds what the rules share."""
