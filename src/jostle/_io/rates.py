"""Frame rates from the rounded times that files store."""

WHOLE_RATES = (30.0, 24.0, 25.0, 60.0, 48.0, 50.0, 120.0, 100.0, 90.0, 240.0)
NTSC_RATES = tuple(rate * 1000 / 1001 for rate in (30, 24, 60, 48, 120, 240))


def snapped_rate(step_s: float, error_s: float) -> float:
    """The rate that a frame time stands for: a usual one if within its error, else 1 / step."""
    whole = float(max(round(1 / step_s), 1))
    if abs(whole * step_s - 1) < 1e-9:
        return whole
    for rates in (WHOLE_RATES, NTSC_RATES, (whole,)):
        miss_s, rate = min((abs(1 / rate - step_s), rate) for rate in rates)
        if miss_s <= error_s:
            return rate
    return 1 / step_s
