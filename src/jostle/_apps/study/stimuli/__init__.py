"""From a design to its videos."""
