// Dots on the body where something is happening now, each with a line out to a few words.
import { byGravity } from "../notes.js";
import { el } from "./dom.js";

const MOST_PINS = 4;
const GAP_PX = 24;
const SHORT_WORDS = 26;

/** `project` takes a stage point to the panel's clip space. */
export function pinsOf(session, panel, project, { width, height }) {
  const notes = panel.actors.flatMap((actor) => session.notesNow(actor)).sort(byGravity);
  const oneAPart = notes.filter(
    (note, i) => notes.findIndex((n) => n.actor === note.actor && n.part === note.part) === i,
  );
  const spots = oneAPart.slice(0, MOST_PINS).flatMap((note) => {
    const { x, y, z } = project(note.actor.pointOf(note.part));
    return Math.abs(z) < 1 ? [{ note, x: ((1 + x) * width) / 2, y: ((1 - y) * height) / 2 }] : [];
  });
  const middle =
    spots.length > 1 ? spots.reduce((sum, { x }) => sum + x, 0) / spots.length : width / 2;
  const free = { left: -Infinity, right: -Infinity };
  return spots
    .sort((a, b) => a.y - b.y)
    .map(({ note, x, y }) => {
      const side = x < middle + 1 ? "left" : "right";
      const top = Math.max(y, free[side]);
      free[side] = top + GAP_PX;
      const place = { "--x": `${x}px`, "--y": `${y}px`, "--top": `${top}px` };
      const kind = `.pin.${side}.${note.tone}${note === session.selected ? ".selected" : ""}`;
      return el(kind, place, el(".ring"), el(".tag", {}, el("span", {}, wordsFor(note))));
    });
}

/** For a finding, the first clause of its message if that is short, and otherwise its rule. */
function wordsFor(note) {
  if (note.kind === "touches") return note.where;
  const [clause] = note.message.split(/[,;(]/);
  return clause && clause.length <= SHORT_WORDS ? clause.trim() : note.rule;
}
