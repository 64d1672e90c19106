// A live page that is played: the keys, clicks and buttons that go to its server with each request.
import { Vector3 } from "three";
import { makePointer } from "./scene/pointer.js";
import { el, iconButton } from "./ui/dom.js";

// By place on the keyboard, whatever its layout: to the right, and towards the camera.
const WAYS = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};
const CLICK_PX = 8; // any further is a drag
const DEPTH = 0.6; // of the floor in view, for its width
const LEASH = 0.6; // how far the camera's aim strays from the player, for that half-width

const UPRIGHT = { room: 0.68, elevation: 32 }; // a phone comes nearer, and looks down more

/** Keep in view `room` metres of floor to each side, and the names of those who stand on it. */
export function frameRoom({ framing }, play) {
  if (innerWidth < innerHeight) {
    play.room *= UPRIGHT.room;
    framing.elevation = UPRIGHT.elevation;
  }
  const { room } = play;
  const [deep, top] = [DEPTH * room, 1.3 * framing.height];
  const hull = [-room, 0, 0, room, 0, 0, 0, 0, deep, 0, top, -deep];
  Object.assign(framing, { hull, reach: 1.3 * room, path: [0, 0, 0] });
}

export function makePlay(session, view, cells, play, help) {
  const { player, buttons, shift } = play;
  const { canvas } = cells;
  const pointer = makePointer(session, view, cells, player);
  const [held, pressed] = [new Set(), new Set()];
  let [click, down, isShifted, isLatched, wasBusy] = [null, null, false, false, false];
  let tapped = null; // a key that went down and up between two frames still counts

  addEventListener("keydown", (event) => {
    setShift(event.shiftKey);
    if (help.open || event.ctrlKey || event.altKey || event.metaKey) return;
    const key = event.code === "Space" ? "space" : event.key.toLowerCase();
    const name = Object.keys(buttons).find((each) => buttons[each].toLowerCase() === key);
    if (name !== undefined) event.repeat || pressed.add(name);
    else if (event.code in WAYS) held.add((tapped = event.code));
    else if (key === "?") help.showModal();
    else return;
    event.preventDefault();
  });
  addEventListener("keyup", (event) => {
    setShift(event.shiftKey);
    held.delete(event.code);
    // Firefox would press the button that has the focus.
    const isOurs = Object.values(buttons).some((key) => key.toLowerCase() === "space");
    if (event.code === "Space" && isOurs && !help.open) event.preventDefault();
  });
  addEventListener("blur", () => {
    held.clear();
    setShift(false);
  });

  canvas.addEventListener("pointerdown", (event) => {
    down = event.isPrimary && event.button === 0 ? event : null;
  });
  canvas.addEventListener("pointermove", (event) => {
    const moved = down && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY);
    if (moved > CLICK_PX) down = null;
  });
  canvas.addEventListener("pointerup", (event) => {
    const clicked = down && pointer.click(down);
    if (clicked !== null) click = { clicked, shift: event.shiftKey || isLatched };
    down = null;
  });

  const latch = keyed(shift, "Shift", () => {
    isLatched = !isLatched;
    setShift(isShifted);
  });
  function setShift(isHeld) {
    isShifted = isHeld;
    latch.setAttribute("aria-pressed", isShifted || isLatched);
  }
  setShift(false);
  const ended = el("b.warn", { role: "status" });
  session.on("live", () => (ended.textContent = session.live.line ?? ""));
  const own = Object.entries(buttons).map(([name, key]) => keyed(name, key, () => pressed.add(name)));
  const bar = el(
    ".transport.play",
    {},
    el(".group", {}, own, shift && latch, ended),
    iconButton("home", "Reset the view", () => session.goHome()),
  );

  function stick() {
    const ways = [...new Set([...held, tapped])].filter(Boolean).map((code) => WAYS[code]);
    const [x, z] = [0, 1].map((k) => Math.sign(ways.reduce((sum, way) => sum + way[k], 0)));
    if (!x && !z) return null;
    const turn = view.shot.azimuth - session.panels[0].root.rotation.y;
    const way = new Vector3(x, 0, z).applyAxisAngle(new Vector3(0, 1, 0), turn);
    return [way.x, way.z];
  }

  /** All that has been done since the last. Being idle is left unsaid, as another tab may not be. */
  function request() {
    const sent = { stick: stick(), shift: isShifted || isLatched, pressed: [...pressed], ...click };
    const isBusy = sent.stick !== null || sent.shift;
    const body = JSON.stringify(isBusy || wasBusy || click || pressed.size ? sent : {});
    [click, tapped, wasBusy] = [null, null, isBusy];
    pressed.clear();
    return { method: "POST", headers: { "Content-Type": "application/json" }, body };
  }

  /** What the camera follows: the middle of everyone, but never far from the player. */
  function middle(fed) {
    const places = fed.map(({ hips: [x, , z] }) => new Vector3(x, 0, z));
    const [low, high] = ["min", "max"].map((end) => places.reduce((a, b) => a.clone()[end](b)));
    const centre = low.clone().lerp(high, 0.5);
    const own = places[session.actors.findIndex(({ name }) => name === player)];
    if (!own) return centre.toArray();
    return centre.sub(own).clampLength(0, LEASH * play.room).add(own).toArray();
  }

  return { bar, request, middle };
}

const keyed = (name, key, onclick) => el("button.keyed", { onclick }, name, el("kbd", {}, key));
