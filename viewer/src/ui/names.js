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
    return [el(".who", place, story && chipsOf(story, session.time), el("b", {}, named.name))];
  });
  return captions.length ? [...tags, el(".captions", {}, captions)] : tags;
}

/** Its latest stage or signal, and its strongest emotion. */
function chipsOf({ events }, time) {
  const now = holding(events, time).filter((event) => !isInstant(event) && event.kind !== "move");
  const [doing] = now.filter(({ kind }) => kind !== "emotion").sort((a, b) => b.start_s - a.start_s);
  const [feeling] = now
    .filter(({ kind }) => kind === "emotion")
    .sort((a, b) => b.intensity - a.intensity);
  const chips = [doing, feeling].filter(Boolean).map((event) => {
    const [classes, colours] = lookOf(event);
    return el(`span${classes}`, colours, wordsOf(event));
  });
  return el("p", {}, chips);
}
