// Joins the server's match, sends the controls, and draws what comes back.
import { Controls } from "./controls.js";
import { byId } from "./dom.js";
import { Hud } from "./hud.js";
import { Menu } from "./menu.js";
import { Picture } from "./picture.js";
import { cheer } from "./sound.js";

const RETRY_MS = 700;
const STALE_S = 1; // older events, as after a reload, are listed but make no noise

let socket, match, state;
const send = (type, values) => {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...values }));
};
const pause = (paused) => state && !state.result && send("pause", { paused });

const picture = new Picture(byId("pitch"));
const hud = new Hud();
const menu = new Menu((settings) => send("start", settings));
const controls = new Controls({
  playing: () => Boolean(state && !state.paused && !state.result),
  spotOf: (event) => picture.placeAt(event.clientX, event.clientY),
  onInput: (input) => send("input", input),
  onPause: () => pause(!state?.paused),
  onConfirm: () => document.querySelector(".screen:not([hidden]) .go")?.click(),
});

function showScreen(name) {
  for (const screen of document.querySelectorAll(".screen")) {
    const opens = screen.hidden && screen.id === name;
    screen.hidden = screen.id !== name;
    // Not at full time, when a key that is still held would press it.
    if (opens && name !== "end") screen.querySelector(".go")?.focus({ preventScroll: true });
  }
  byId("pause").disabled = name !== null && name !== "paused";
}

function receive(message) {
  if (message.type === "error") {
    hud.say(message.text);
  } else if (message.type === "match") {
    [match, state] = [message, null];
    picture.begin(match);
    hud.begin(match);
    if (!match.players) showScreen("start");
  } else {
    if (state?.paused !== message.paused) controls.resend();
    state = message;
    picture.follow(state.now);
    hud.follow(state);
    for (const event of state.events) {
      if (state.now.time_s - event.time_s > STALE_S) continue;
      picture.mark(event);
      if (byId("sound").checked) cheer(event);
    }
    showScreen(state.result ? "end" : state.paused ? "paused" : null);
  }
}

function connect() {
  socket = new WebSocket(new URL("match", location.href.replace(/^http/, "ws")));
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    state = null;
    showScreen("lost");
    setTimeout(connect, RETRY_MS);
  };
}

byId("pause").onclick = () => pause(!state.paused);
byId("resume").onclick = () => pause(false);
byId("again").onclick = () => {
  const { team_size, length_s, personalities, person, level, sides } = match.settings;
  const more = { opponents: sides[1], condition: state.now.condition, pace: match.pace };
  send("start", { team_size, length_s, personalities, person, level, ...more });
};
for (const button of document.querySelectorAll(".leave")) button.onclick = () => send("leave");
byId("condition").onchange = ({ target }) => state && send("condition", { name: target.value });
byId("minds").onchange = () => picture.refresh();
byId("port").textContent = location.port;
// A control that kept the focus after a click would take the arrow keys and the space bar.
document.querySelector("header").onclick = () => state && document.activeElement.blur();
addEventListener("blur", () => match?.settings?.person && pause(true));

connect();
requestAnimationFrame(function frame(ms) {
  controls.poll();
  hud.showDevice(controls.onPad);
  const still = !state || state.paused || Boolean(state.result);
  picture.draw(ms / 1000, { still, minds: byId("minds").checked });
  requestAnimationFrame(frame);
});
