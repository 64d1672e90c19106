// The keyboard, and the sheet that lists it.
import { SPEEDS } from "../session.js";
import { el, iconButton } from "./dom.js";
import { SWITCHES } from "./transport.js";

const PLAYBACK = [
  ["Space", "Play or pause"],
  ["← →", "Step a frame; with Shift, ten"],
  ["Home End", "First and last frame"],
  ["[ ]", "Slower and faster"],
  ["N B", "Next and previous finding or touch"],
];
const HELP = [
  ["Esc R", "Drop the selection; reset the view"],
  ...Object.values(SWITCHES).map(([label, key]) => [key.toUpperCase(), label]),
  ["Drag", "Orbit; with Shift or the right button, pan"],
  ["Wheel", "Zoom the view, or over the ruler, the timeline"],
];

const playing = ({ player, buttons, shift }) => [
  ...(player === null ? [] : [["W A S D", "Walk; so do the arrows"]]),
  ...Object.entries(buttons).map(([name, key]) => [key, name]),
  ...(shift ? [["Shift", shift]] : []),
  ["Drag", "Orbit; with the right button, pan"],
  ["Wheel", "Zoom"],
];

export function makeHelp(isLive, play) {
  const all = play ? playing(play) : [...(isLive ? [] : PLAYBACK), ...HELP];
  const rows = all.flatMap(([keys, effect]) => [
    el(
      "dt",
      {},
      keys.split(" ").map((key) => el("kbd", {}, key)),
    ),
    el("dd", {}, effect),
  ]);
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = el(
    "dialog",
    {},
    el("header", {}, el("h3", {}, "Keys"), close),
    el("dl", {}, rows),
  );
  return dialog;
}

export function listenForKeys(session, help) {
  const faster = (steps) => session.setSpeed(SPEEDS[SPEEDS.indexOf(session.speed) + steps]);
  const actions = {
    " ": () => session.play(),
    arrowleft: (event) => session.step(event.shiftKey ? -10 : -1),
    arrowright: (event) => session.step(event.shiftKey ? 10 : 1),
    home: () => session.stopAt(0),
    end: () => session.stopAt(session.duration),
    "[": () => faster(-1),
    "]": () => faster(1),
    n: () => session.selectNext(1),
    b: () => session.selectNext(-1),
    escape: () => session.select(null),
    r: () => session.goHome(),
    "?": () => help.showModal(),
  };
  for (const [name, [, key]] of Object.entries(SWITCHES)) actions[key] = () => session.toggle(name);

  addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !/[[\]]/.test(event.key);
    if (!action || help.open || isShortcut || event.metaKey) return;
    event.preventDefault();
    action(event);
  });
  // Space plays even after a click on a button, which Firefox would press again on release.
  addEventListener("keyup", (event) => event.key === " " && !help.open && event.preventDefault());
}
