// The bar of playback controls and overlay switches.
import { SPEEDS } from "../session.js";
import { el, icon, iconButton } from "./dom.js";
import { makeLegend } from "./story.js";

const anyone = (has) => (panel) => panel.actors.some(has);

/** Each switch: its label, its key, and whether a panel has anything for it to show. */
export const SWITCHES = {
  skeleton: [
    "Skeleton",
    "s",
    anyone(({ body }) => body.meshes.length && body.parents.some((j) => j >= 0)),
  ],
  proxy: ["Proxy", "p", anyone((actor) => actor.body.proxy)],
  touches: ["Touches", "t", anyone((actor) => actor.clip.touches.length)],
  findings: ["Findings", "f", anyone((actor) => actor.clip.findings.length)],
  plots: ["Plots", "g", anyone((actor) => actor.clip.plots.length)],
  events: ["Events", "e", ({ stories }) => stories.length],
  names: ["Names", "l", ({ named }) => named.length],
  sizes: ["True size", "h", (panel, _, all) => Math.abs(panel.height / all[0].height - 1) > 0.01],
  eyes: ["First person", "v", anyone((actor) => actor.eyes)],
};

export function makeTransport(session) {
  const play = el("button.square.primary", { onclick: () => session.play() });
  const [seconds, frame] = [el("b"), el("span")];
  const speed = el(
    "select",
    { "aria-label": "Speed", onchange: () => session.setSpeed(SPEEDS[speed.selectedIndex]) },
    SPEEDS.map((each) => el("option", {}, `${each}×`)),
  );

  session.on("playback", () => {
    play.replaceChildren(icon(session.playing ? "pause" : "play"));
    play.setAttribute("aria-label", session.playing ? "Pause" : "Play");
    play.disabled = session.duration === 0;
    speed.selectedIndex = SPEEDS.indexOf(session.speed);
  });
  session.on("time", () => {
    seconds.textContent = `${session.time.toFixed(2)} s`;
    frame.textContent = `frame ${session.frame}`;
  });

  const playback = [
    iconButton("back", "Previous frame", () => session.step(-1)),
    play,
    iconButton("forward", "Next frame", () => session.step(1)),
    speed,
    el(".clock", {}, seconds, frame),
  ];
  const controls = [el(".group", {}, playback), makeLegend(session), makeSwitches(session)];
  return el(".transport", {}, controls);
}

/** In place of the playback controls, what a live session is doing. */
export function makeLiveBar(session) {
  const [state, line] = [el("b"), el("span")];
  session.on("live", () => {
    state.textContent = session.live.state;
    state.className = ["live", "seated"].includes(session.live.state) ? "good" : "warn";
    line.textContent = session.live.line;
  });
  return el(".transport.live", {}, el(".group.clock", {}, state, line), makeSwitches(session));
}

function makeSwitches(session) {
  const switches = Object.entries(SWITCHES).map(([name, [label, key, applies]]) => {
    const onclick = () => session.toggle(name);
    const button = el("button.switch", { title: `Key: ${key.toUpperCase()}`, onclick }, label);
    session.on("clips shown live", () => {
      button.hidden = !session.panels.some(applies);
      button.setAttribute("aria-pressed", session.shown[name]);
    });
    return button;
  });
  const home = iconButton("home", "Reset the view", () => session.goHome());
  return el(".group", {}, switches, home);
}
