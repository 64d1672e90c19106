// One measure over time, as a lane of the timeline.
import { el, svg } from "./dom.js";

const COLOURS = 4;
const MOST_READINGS = 3;
const MOST_POINTS = 1500;

/** `show` sets the span of time in view, and `read` writes out the values at a time. */
export function makePlot({ title, unit, limit, times, curves, range = [0, 0] }) {
  let [low, high] = [Math.min(range[0], limit ?? Infinity), Math.max(range[1], limit ?? -Infinity)];
  for (const { values } of curves) {
    for (const value of values.filter(Number.isFinite)) {
      [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  const y = (value) => (92 - (84 * (value - low)) / (high - low || 1)).toFixed(1);
  const lines = curves.map((_, i) => svg("path", { class: `curve c${i % COLOURS}` }));
  const rule = limit !== null && svg("path", { class: "limit", d: `M0 ${y(limit)}H1000` });
  const chart = svg("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none" }, rule, lines);
  const readings = curves.map((_, i) => el(`span.reading.c${i % COLOURS}`));
  const scale = limit === null ? unit : `limit ${brief(limit)} ${unit}`;

  function show({ from, span }) {
    const [first, last] = [Math.max(indexAt(times, from) - 1, 0), indexAt(times, from + span)];
    const stride = Math.max(Math.ceil((last - first) / MOST_POINTS), 1);
    curves.forEach(({ values }, curve) => {
      let [path, drawing] = ["", false];
      for (let start = first; start <= last; start += stride) {
        const i = peak(values, start, start + stride);
        const x = ((1000 * (times[i] - from)) / span).toFixed(1);
        if (i >= 0) path += drawing ? `L${x} ${y(values[i])}` : `M${x} ${y(values[i])}h0`;
        drawing = i >= 0;
      }
      lines[curve].setAttribute("d", path);
    });
  }

  function read(time) {
    const i = indexAt(times, time - 1e-4);
    const size = (curve) => Math.abs(curves[curve].values[i]) || 0;
    const largest = [...curves.keys()].sort((a, b) => size(b) - size(a)).slice(0, MOST_READINGS);
    curves.forEach(({ name, values }, curve) => {
      readings[curve].hidden = !largest.includes(curve);
      readings[curve].textContent =
        `${name} ${Number.isFinite(values[i]) ? brief(values[i]) : "–"}`;
    });
  }

  return {
    name: [el("span", { title }, title), el("small", {}, scale)],
    track: el(".track.plot", {}, chart, el(".readings", {}, readings)),
    show,
    read,
  };
}

const brief = (value) => String(Number(Math.abs(value) < 10 ? value.toFixed(2) : value.toFixed(0)));

/** The first sample at or after a time, or the last. */
function indexAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The sample of greatest size in a run, so that thinning loses no spike; -1 for a gap. */
function peak(values, start, end) {
  let best = -1;
  for (let i = start; i < end; i++) {
    if (Number.isFinite(values[i]) && !(Math.abs(values[i]) <= Math.abs(values[best]))) best = i;
  }
  return best;
}
