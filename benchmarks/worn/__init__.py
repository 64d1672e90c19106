"""What the headset's benchmarks share."""
