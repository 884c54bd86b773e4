"""The notation of probability: moments, laws, and which letters are random."""
