// Findings and touches in one shape, so that the body, the timeline and the list treat them alike.

export const ACTIONS = {
  pin: "Hold this touch, whatever else must give.",
  weaken: "Let this touch give way to the pose.",
  ignore: "Treat it as no touch.",
};

const TONES = { kept: "good", missed: "warn", weakened: "plain", ignored: "plain" };

export function notesOf(actor, clip) {
  const findings = clip.findings.map((finding) => ({
    ...finding,
    kind: "findings",
    tone: finding.is_error ? "bad" : "warn",
    title: finding.rule,
    where: finding.part,
  }));
  const touches = clip.touches.map((touch) => ({
    ...touch,
    kind: "touches",
    tone: TONES[touch.outcome],
    part: touch.limb,
    title: touch.limb,
    where: `on ${touch.surface.replace("partner", (word) => touch.partner ?? word)}`,
    size:
      touch.outcome === "missed"
        ? `${(100 * touch.miss_m).toFixed(1)} cm ${touch.sunk ? "inside" : "short"}`
        : touch.outcome,
  }));
  return [...findings, ...touches].map((note) => ({
    ...note,
    actor,
    worst_s: note.worst_s ?? (note.start_s + note.end_s) / 2,
  }));
}

export function byGravity(a, b) {
  const rank = (note) => ["bad", "warn", "good", "plain"].indexOf(note.tone);
  const seconds = (note) => note.end_s - note.start_s;
  return rank(a) - rank(b) || seconds(b) - seconds(a);
}

export function span(note) {
  return `${note.start_s.toFixed(2)}–${note.end_s.toFixed(2)} s`;
}

/** The line that names a touch in an edits file. Its times round outward, to hold all of it. */
export function editLine(touch, action) {
  const start = Math.floor(touch.start_s * 100 + 1e-6) / 100;
  const end = Math.max(Math.ceil(touch.end_s * 100 - 1e-6) / 100, start + 0.01);
  const fields = [
    `limb: ${scalar(touch.limb)}`,
    `surface: ${scalar(touch.surface)}`,
    `start: ${seconds(start)}`,
    `end: ${seconds(end)}`,
    `action: ${action}`,
  ];
  return `- {${fields.join(", ")}}`;
}

const seconds = (time) => time.toFixed(2).replace(/0$/, "");
const scalar = (text) => (/^[a-z][a-z ]*$/.test(text) ? text : JSON.stringify(text));
