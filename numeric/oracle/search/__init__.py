"""Visit whole points in search of a counterexample, and report what they show."""
