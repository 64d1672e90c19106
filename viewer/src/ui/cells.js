// The grid over the canvas: each panel's label, clip menu and figures.
import { el } from "./dom.js";
import { pinsOf } from "./pins.js";

const BEST_ASPECT = 0.62;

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
    grid.style.setProperty(
      "--columns",
      choices.reduce((a, b) => (room(b) > room(a) ? b : a)),
    );
  }

  session.on("clips", () => {
    windows = session.actors.map(() => el(".window"));
    grid.replaceChildren(...session.actors.map((actor, i) => cell(session, actor, windows[i])));
    grid.classList.toggle(
      "figured",
      session.actors.some(({ clip }) => clip.figures.length),
    );
    layOut();
  });
  new ResizeObserver(layOut).observe(element);

  function pin(index, project, box) {
    windows[index].replaceChildren(...pinsOf(session, session.actors[index], project, box));
  }

  return { element, canvas, pin, boxOf: (index) => windows[index].getBoundingClientRect() };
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
