"""From a design and its answers to statistics, a report and a model; and simulated observers."""
