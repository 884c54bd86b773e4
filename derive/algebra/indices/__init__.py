"""From sums over indices to matrix notation."""
