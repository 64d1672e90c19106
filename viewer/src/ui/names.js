// Words over a scene: who is who, what each does and feels now, and the scene's captions.
import { holding, isInstant, lookOf, wordsOf } from "../stories.js";
import { el } from "./dom.js";

/** `project` takes a stage point to the panel's clip space, and `up` is the picture's. */
export function namesOf(session, panel, project, up, { width, height }) {
  const captions = holding(panel.captions, session.time).map(({ label }) => el("b", {}, label));
  const tags = (session.shown.names ? panel.named : []).flatMap((named) => {
    const crown = named.crown();
    if (!crown) return [];
    const { x, y, z } = project(crown.centre.addScaledVector(up, crown.radius));
    if (Math.max(Math.abs(x), Math.abs(z)) > 1) return [];
    const story = session.shown.events && panel.stories.find(({ name }) => name === named.name);
    const place = { "--x": `${((1 + x) * width) / 2}px`, "--y": `${((1 - y) * height) / 2}px` };
    const chips = (named.chips ?? (story ? eventsOf(story, session.time) : [])).map(chipOf);
    return [el(".who", place, el("p", {}, chips), el("b", {}, named.name))];
  });
  return captions.length ? [...tags, el(".captions", {}, captions)] : tags;
}

/** Its latest stage or signal, and its strongest emotion. */
function eventsOf({ events }, time) {
  const now = holding(events, time).filter((event) => !isInstant(event) && event.kind !== "move");
  const [doing] = now.filter(({ kind }) => kind !== "emotion").sort((a, b) => b.start_s - a.start_s);
  const [feeling] = now
    .filter(({ kind }) => kind === "emotion")
    .sort((a, b) => b.intensity - a.intensity);
  return [doing, feeling].filter(Boolean);
}

function chipOf(event) {
  const [classes, colours] = lookOf(event);
  return el(`span${classes}`, colours, event.words ?? wordsOf(event));
}

/** Slide names sideways, off each other and into the picture. */
export function partNames(window) {
  const tags = [...window.querySelectorAll(".who")];
  if (!tags.length) return;
  const frame = window.getBoundingClientRect();
  const boxes = tags.map((tag) => tag.getBoundingClientRect());
  const middles = boxes.map(({ left, width }) => left + width / 2);
  const order = [...tags.keys()].sort((a, b) => middles[a] - middles[b]);
  const slid = [...middles];
  for (let pass = 0; pass < 8; pass++) {
    order.forEach((a, place) => {
      for (const b of order.slice(place + 1)) {
        const [one, other] = [boxes[a], boxes[b]];
        const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
        const across = (one.width + other.width) / 2 + 2 - (slid[b] - slid[a]);
        const shift = (Math.max(across, 0) * Math.min(Math.max(down / 12, 0), 1)) / 2;
        slid[a] -= shift;
        slid[b] += shift;
      }
      const half = boxes[a].width / 2;
      slid[a] = Math.min(Math.max(slid[a], frame.left + half), frame.right - half);
    });
  }
  tags.forEach((tag, i) => (tag.style.marginLeft = `${slid[i] - middles[i]}px`));
}
