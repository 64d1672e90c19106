// The grid over the canvas: each panel's label, clip menu and figures, and pins on its body.
import { el } from "./dom.js";

const BEST_ASPECT = 0.62;
const MOST_PINS = 4;
const PIN_GAP_PX = 24;

export function makeCells(session) {
  const canvas = el("canvas", { role: "img", "aria-label": "The animated characters" });
  const grid = el(".cells");
  const element = el("section.stage", {}, grid, canvas);
  let windows = [];

  function layOut() {
    const count = Math.max(session.actors.length, 1);
    const { width, height } = element.getBoundingClientRect();
    const room = (columns) => {
      return Math.min(width / columns / BEST_ASPECT, height / Math.ceil(count / columns) - 90);
    };
    const choices = Array.from({ length: count }, (_, i) => count - i);
    grid.style.setProperty("--columns", choices.reduce((a, b) => (room(b) > room(a) ? b : a)));
  }

  session.on("clips", () => {
    windows = session.actors.map(() => el(".window"));
    grid.replaceChildren(...session.actors.map((actor, i) => cell(session, actor, windows[i])));
    grid.classList.toggle("figured", session.actors.some(({ clip }) => clip.figures.length));
    layOut();
  });
  new ResizeObserver(layOut).observe(element);

  /** `project` takes a stage point to the panel's clip space. */
  function pin(index, project, { width, height }) {
    const actor = session.actors[index];
    const { selected } = session;
    const others = session.notesNow(actor).filter((note) => note !== selected);
    const notes = selected?.actor === actor ? [selected] : selected ? [] : others;
    const spots = notes.slice(0, MOST_PINS).map((note) => {
      const { x, y, z } = project(actor.pointOf(note.part));
      return { note, x: ((1 + x) * width) / 2, y: ((1 - y) * height) / 2, seen: Math.abs(z) < 1 };
    });
    const free = { left: -Infinity, right: -Infinity };
    const pins = spots.filter((spot) => spot.seen).sort((a, b) => a.y - b.y).map(({ note, x, y }) => {
      const side = x < width / 2 ? "left" : "right";
      const top = Math.max(y, free[side]);
      free[side] = top + PIN_GAP_PX;
      const words = note.kind === "findings" ? headline(note) : note.where;
      const place = { "--x": `${x}px`, "--y": `${y}px`, "--top": `${top}px` };
      const kind = `.pin.${side}.${note.tone}${note === selected ? ".selected" : ""}`;
      return el(kind, place, el(".ring"), el(".tag", {}, el("span", {}, words)));
    });
    windows[index].replaceChildren(...pins);
  }

  return { element, canvas, pin, boxOf: (index) => windows[index].getBoundingClientRect() };
}

/** The first clause of a finding's message if that is short, and otherwise its rule. */
function headline({ message, rule }) {
  const [clause] = message.split(/[,;]/);
  return clause && clause.length <= 24 ? clause : rule;
}

function cell(session, actor, window) {
  const figures = actor.clip.figures.map(({ label, value, tone }) =>
    el(`.figure.${tone}`, {}, el("b", {}, value), el("span", {}, label)),
  );
  const heading = el("h2", { title: actor.label }, actor.label);
  const top = el("header", {}, heading, actor.clips.length > 1 && clipMenu(session, actor));
  return el(".cell", {}, top, window, el("footer", {}, figures));
}

function clipMenu(session, actor) {
  const onchange = ({ target }) => {
    const place = [...document.querySelectorAll(".cell select")].indexOf(target);
    session.chooseClip(actor, target.selectedIndex);
    document.querySelectorAll(".cell select")[place].focus(); // the menu was made anew
  };
  const options = actor.clips.map((clip) => el("option", {}, clip.name));
  const menu = el("select", { "aria-label": "Clip", onchange }, options);
  menu.selectedIndex = actor.clips.indexOf(actor.clip);
  return menu;
}
