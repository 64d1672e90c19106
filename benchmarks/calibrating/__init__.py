"""Takes with a known body behind them, and a tape to measure that body."""
