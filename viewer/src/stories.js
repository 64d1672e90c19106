// A scene's timed events: what each kind is called, its colour, and which of them hold at a time.

/** Each kind's lane, and its words. The legend lists them in this order. */
export const KINDS = {
  interruptible: ["action", "interruptible"],
  uninterruptible: ["action", "uninterruptible"],
  resolution: ["action", "resolution"],
  follow_through: ["action", "follow-through"],
  cancelled: ["action", "cancelled"],
  move: ["action", "plain move"],
  signal: ["signal", "signal"],
  emotion: ["emotion", "emotion"],
  note: ["event", "event"],
};

const HUES = {
  anger: 2,
  excitement: 24,
  joy: 45,
  hope: 95,
  confidence: 145,
  relief: 175,
  frustration: 208,
  "sorry for": 232,
  fear: 272,
  surprise: 300,
  "happy for": 335,
};

export const wordsOf = ({ label }) => label.replace(/[_-]/g, " ");

export const isInstant = (event) => event.end_s === event.start_s;

/** The classes and the style variables that colour an event. */
export function lookOf(event) {
  const classes = `.event.${event.kind}`;
  if (event.kind !== "emotion") return [classes, {}];
  const words = wordsOf(event);
  const hashed = [...words].reduce((sum, c) => (31 * sum + c.charCodeAt(0)) % 360, 0);
  const hue = Object.entries(HUES).find(([name]) => words.endsWith(name))?.[1] ?? hashed;
  return [classes, { "--hue": hue, "--strength": Math.min(Math.max(event.intensity, 0), 1) }];
}

/** Of two spans that meet at the time, only the later holds. */
export function holding(events, time) {
  const now = events.filter((event) => event.start_s <= time + 1e-6 && time <= event.end_s + 1e-6);
  const isReplaced = (event) => now.some((other) => other !== event && other.start_s >= event.end_s);
  return now.filter((event) => !isReplaced(event));
}
