"""The command line, reports and handouts."""
