// The ruler that scrubs and zooms, and under it lanes of events, findings, touches and plots.
// Things are placed by the style variables --from and --span, so zooming rebuilds no lane.
import { span } from "../notes.js";
import { wheelFactor } from "../scene/gestures.js";
import { el } from "./dom.js";
import { makePlot } from "./plot.js";
import { makeTip, storyLanes } from "./story.js";

const TICKS_S = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
const TICK_GAP_PX = 64;
const NARROWEST_S = 0.5;
const MOST_ROWS = 6;
const STORY_S = 30; // how much of a long match can be read at once

export function makeTimeline(session) {
  const ticks = el(".ticks");
  const ruler = el(".track.ruler", { role: "slider", tabindex: 0, "aria-label": "Time" }, ticks);
  const lanes = el(".lanes");
  const playhead = el(".playhead");
  const head = el(".lane.head", {}, el(".name"), ruler);
  const tip = makeTip();
  const element = el(".timeline", {}, el(".scroll", {}, head, lanes, playhead), tip.element);
  let range = { from: 0, span: 1 };
  let plots = [];
  let bars = new Map();

  const inView = (time) => time >= range.from && time <= range.from + range.span + 1e-6;

  function show(from, seconds) {
    const whole = session.duration || 1;
    const length = Math.min(Math.max(seconds, NARROWEST_S), whole);
    range = { from: Math.min(Math.max(from, 0), whole - length), span: length };
    element.style.setProperty("--from", range.from);
    element.style.setProperty("--span", range.span);
    ticks.replaceChildren(...ticksOf(range, ruler.clientWidth));
    for (const plot of plots) plot.show(range);
    playhead.classList.toggle("away", !inView(session.time));
  }

  function rebuild() {
    bars = new Map();
    plots = [];
    tip.hide();
    const owners = ownersOf(session);
    const rows = owners.flatMap((each) => {
      const { actor, story } = each;
      const told = story ? storyLanes(session, story, tip) : [];
      const own = actor && session.shown.plots ? actor.clip.plots.map(makePlot) : [];
      plots.push(...told.filter((lane) => lane.show), ...own);
      const owner = (owners.length > 1 || story) && session.nameOf(each);
      const made = [...told, ...(actor ? noteLanes(session, actor, bars) : [])];
      return [...made, ...own].map(({ name, track }, i) =>
        el(
          `.lane${i ? "" : ".first"}`,
          {},
          el(".name", {}, !i && owner && el("b", {}, owner), name),
          track,
        ),
      );
    });
    lanes.replaceChildren(...rows);
    element.classList.toggle("bare", !rows.length);
    element.classList.toggle("storied", owners.some(({ story }) => story));
    ruler.setAttribute("aria-valuemax", session.duration);
    show(range.from, range.span);
    followTime();
    markSelected();
  }

  function followTime() {
    const { time } = session;
    if (!inView(time)) show(time - 0.1 * range.span, range.span);
    playhead.classList.remove("away");
    playhead.style.setProperty("--start", time);
    ruler.setAttribute("aria-valuenow", time.toFixed(3));
    for (const plot of plots) plot.read(time);
  }

  function markSelected() {
    for (const [note, bar] of bars) bar.classList.toggle("selected", note === session.selected);
  }

  function timeAt({ clientX }) {
    const { left, width } = ruler.getBoundingClientRect();
    return range.from + (range.span * (clientX - left)) / width;
  }

  element.addEventListener("pointerdown", (event) => {
    if (!event.target.closest(".track") || event.target.closest(".bar")) return;
    element.setPointerCapture(event.pointerId);
    session.stopAt(timeAt(event));
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) session.stopAt(timeAt(event));
  });
  const onWheel = (event) => {
    event.preventDefault();
    const [time, factor] = [timeAt(event), wheelFactor(event)];
    const slide = (event.deltaX * range.span) / ruler.clientWidth;
    show(time - (time - range.from) * factor + slide, range.span * factor);
  };
  ruler.addEventListener("wheel", onWheel, { passive: false });
  new ResizeObserver(() => show(range.from, range.span)).observe(ruler);

  session.on("clips home", () => {
    const isCrowded = session.stories.length && session.duration > 2 * STORY_S;
    show(session.time - 0.1 * STORY_S, isCrowded ? STORY_S : Infinity);
  });
  session.on("clips shown", rebuild);
  session.on("time", followTime);
  session.on("selected", markSelected);
  return element;
}

/** Everyone who may have lanes: each actor, with its story, and then the stories of no actor. */
function ownersOf({ panels, shown }) {
  return panels.flatMap((panel) => {
    const stories = shown.events ? panel.stories : [];
    const names = new Set([...panel.actors, ...stories].map(({ name }) => name));
    const of = (list, name) => list.find((each) => each.name === name);
    return [...names].map((name) => {
      return { panel, name, actor: of(panel.actors, name), story: of(stories, name) };
    });
  });
}

function ticksOf({ from, span: seconds }, pixels) {
  const step = TICKS_S.find((each) => (each * pixels) / seconds >= TICK_GAP_PX) ?? seconds;
  const ticks = [];
  for (let i = Math.ceil(from / step); i * step < from + seconds * (1 - 28 / pixels); i++) {
    ticks.push(el("span.tick", { "--start": i * step }, `${Number((i * step).toFixed(2))} s`));
  }
  return ticks;
}

function noteLanes(session, actor, bars) {
  const kinds = ["findings", "touches"].filter((kind) => session.shown[kind]);
  return kinds.flatMap((kind) => {
    const notes = actor.notes.filter((note) => note.kind === kind);
    if (!notes.length) return [];
    const ends = [];
    const made = notes
      .sort((a, b) => a.start_s - b.start_s)
      .map((note) => {
        const row = freeRow(ends, note, 0.006 * session.duration);
        const words = `${note.title} ${kind === "findings" ? "· " : ""}${note.where}`;
        const label = `${words}, ${span(note)}`;
        const place = { "--start": note.start_s, "--end": note.end_s, "--row": row };
        const options = { title: label, "aria-label": label, onclick: () => session.select(note) };
        bars.set(
          note,
          el(`button.bar.${kind}.${note.tone}`, { ...place, ...options }, el("span", {}, words)),
        );
        return bars.get(note);
      });
    return [
      { name: el("span", {}, kind), track: el(".track.bars", { "--rows": ends.length }, made) },
    ];
  });
}

/** The first row in which a note overlaps nothing, or else the one that frees soonest. */
function freeRow(ends, note, leastSeconds) {
  let row = ends.findIndex((end) => end <= note.start_s);
  if (row < 0) row = ends.length < MOST_ROWS ? ends.length : ends.indexOf(Math.min(...ends));
  ends[row] = Math.max(note.end_s, note.start_s + leastSeconds, ends[row] ?? 0);
  return row;
}
