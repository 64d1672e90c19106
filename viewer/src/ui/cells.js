// The grid over the canvas: each panel's label, clip menu and figures.
import { el } from "./dom.js";
import { namesOf, partNames } from "./names.js";
import { pinsOf } from "./pins.js";

const BEST_ASPECT = 0.62;

/** A scene needs as much more width as its members part. */
const aspectOf = ({ isScene, framing, height }) =>
  isScene
    ? Math.min(1.65 * (framing.reach / height + 0.08), framing.hull ? 1.8 : Infinity)
    : BEST_ASPECT;

export function makeCells(session) {
  const canvas = el("canvas", { role: "img", "aria-label": "The animated characters" });
  const grid = el(".cells");
  const element = el("section.stage", {}, grid, canvas);
  let windows = [];

  function layOut() {
    const count = Math.max(session.panels.length, 1);
    const aspect = Math.max(BEST_ASPECT, ...session.panels.map(aspectOf));
    const { width, height } = element.getBoundingClientRect();
    const room = (columns) => {
      return Math.min(width / columns / aspect, height / Math.ceil(count / columns) - 90);
    };
    const choices = Array.from({ length: count }, (_, i) => count - i);
    const rows = Math.ceil(count / choices.reduce((a, b) => (room(b) > room(a) ? b : a)));
    grid.style.setProperty("--columns", Math.ceil(count / rows));
  }

  session.on("clips", () => {
    windows = session.panels.map(() => el(".window"));
    grid.replaceChildren(...session.panels.map((panel, i) => cell(session, panel, windows[i])));
    grid.classList.toggle(
      "figured",
      session.panels.some(({ figures }) => figures.length),
    );
    layOut();
  });
  session.on("live", () => {
    grid.querySelectorAll(".cell > footer").forEach((footer, index) => {
      footer.replaceChildren(...figuresOf(session.panels[index]));
    });
  });
  new ResizeObserver(layOut).observe(element);

  function pin(index, camera, box) {
    const [panel, project] = [session.panels[index], (point) => point.project(camera)];
    const up = camera.up.clone().applyQuaternion(camera.quaternion);
    windows[index].replaceChildren(
      ...namesOf(session, panel, project, up, box),
      ...pinsOf(session, panel, project, box),
    );
    if (panel.actors[0]?.chips) partNames(windows[index]);
  }

  return { element, canvas, pin, boxOf: (index) => windows[index].getBoundingClientRect() };
}

function figuresOf(panel) {
  return panel.figures.map(({ label, value, tone }) =>
    el(`.figure.${tone}`, {}, el("b", {}, value), el("span", {}, label)),
  );
}

function cell(session, panel, window) {
  const [actor] = panel.actors;
  const heading = el("h2", { title: panel.label }, panel.label);
  const top = el("header", {}, heading, actor?.clips.length > 1 && clipMenu(session, actor));
  return el(".cell", {}, top, window, el("footer", {}, figuresOf(panel)));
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
