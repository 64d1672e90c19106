// One character's stages, signals, emotions and curves, as lanes of the timeline.
import { span } from "../notes.js";
import { isInstant, KINDS, lookOf, wordsOf } from "../stories.js";
import { el } from "./dom.js";
import { makePlot } from "./plot.js";

const LANES = [...new Set(Object.values(KINDS).map(([lane]) => lane))];
const MOST_ROWS = 3;

/** Lanes as the timeline takes them. Those of curves are plots. */
export function storyLanes(session, story, tip) {
  const lanes = LANES.flatMap((lane) => {
    const events = story.events.filter(({ kind }) => KINDS[kind][0] === lane);
    if (!events.length) return [];
    const rows = rowsOf(events);
    const bars = [...rows].map(([event, row]) => barOf(session, story, event, row, tip));
    const count = Math.max(0, ...new Set(rows.values())) + 1;
    const track = el(".track.bars.story", { "--rows": count }, bars);
    return [{ name: el("span", {}, lane), track }];
  });
  return [...lanes, ...story.curves.map(curveLane)];
}

function curveLane(curve) {
  const plot = makePlot(curve);
  plot.track.classList.add("story");
  if (curve.limit !== null) {
    plot.track.title = `The dashed line is the threshold: ${Number(curve.limit.toFixed(2))}`;
  }
  return { ...plot, name: [el("span", {}, curve.title, plot.track.querySelector(".readings"))] };
}

/** Spans and then instants, each with its row. The stages of one action stay in one row. */
function rowsOf(events) {
  const [rows, lasts] = [new Map(), []];
  const spans = events.filter((event) => !isInstant(event)).sort((a, b) => a.start_s - b.start_s);
  for (const event of spans) {
    const isFree = (last) => last.end_s <= event.start_s + 1e-6;
    let row = lasts.findIndex((last) => isFree(last) && meets(last, event));
    if (row < 0) row = lasts.findIndex(isFree);
    if (row < 0) row = lasts.length < MOST_ROWS ? lasts.length : soonestFree(lasts);
    lasts[row] = event;
    rows.set(event, row);
  }
  for (const event of events.filter(isInstant)) {
    rows.set(event, rows.get(spans.find((each) => meets(each, event))) ?? 0);
  }
  return rows;
}

const meets = (before, after) =>
  before.label === after.label && Math.abs(before.end_s - after.start_s) < 0.05;

function soonestFree(lasts) {
  const ends = lasts.map((last) => last.end_s);
  return ends.indexOf(Math.min(...ends));
}

function barOf(session, story, event, row, tip) {
  const [classes, colours] = lookOf(event);
  const words = [story.name, wordsOf(event), ...factsOf(event), event.why];
  const show = ({ currentTarget }) => tip.show(currentTarget, story.name, event);
  return el(
    `button.bar${classes}${isInstant(event) ? ".instant" : ""}`,
    {
      ...colours,
      "--start": event.start_s,
      "--end": event.end_s,
      "--row": row,
      "aria-label": words.filter(Boolean).join(", "),
      // The first frame in which it holds.
      onclick: () => session.stopAt(Math.ceil(event.start_s * session.fps - 1e-3) / session.fps),
      onpointerenter: show,
      onfocus: show,
      onpointerleave: tip.hide,
      onblur: tip.hide,
    },
    !isInstant(event) && el("span", {}, wordsOf(event)),
  );
}

function factsOf(event) {
  const what =
    event.kind === "emotion" ? `intensity ${event.intensity.toFixed(2)}` : KINDS[event.kind][1];
  return [what, isInstant(event) ? `${event.start_s.toFixed(2)} s` : span(event)];
}

/** The card that says why, over whichever event is pointed at. */
export function makeTip() {
  const element = el(".why", { role: "tooltip", hidden: "" });

  function show(bar, who, event) {
    const [classes, colours] = lookOf(event);
    element.replaceChildren(
      el("p", {}, el(`i${classes}`, colours), el("b", {}, `${who}: ${wordsOf(event)}`)),
      el("small", {}, factsOf(event).join(" · ")),
      el("p", {}, event.why),
    );
    element.hidden = false;
    const [own, track] = [bar, bar.parentElement].map((each) => each.getBoundingClientRect());
    const middle = (Math.max(own.left, track.left) + Math.min(own.right, track.right)) / 2;
    const left = Math.min(middle - element.offsetWidth / 2, innerWidth - element.offsetWidth - 8);
    element.style.setProperty("--x", `${Math.max(left, 8)}px`);
    element.style.setProperty("--y", `${own.top}px`);
  }
  return { element, show, hide: () => (element.hidden = true) };
}

/** The kinds that the scenes have, each with its colour. */
export function makeLegend(session) {
  const element = el("ul.legend", { "aria-label": "Legend" });
  session.on("clips shown", () => {
    const used = new Set(session.stories.flatMap(({ events }) => events.map(({ kind }) => kind)));
    const keys = Object.entries(KINDS).filter(([kind]) => used.has(kind) && kind !== "note");
    element.replaceChildren(
      ...keys.map(([kind, [, words]]) => el("li", {}, el(`i.event.${kind}`), words)),
    );
    element.hidden = !session.shown.events || !keys.length;
  });
  return element;
}
