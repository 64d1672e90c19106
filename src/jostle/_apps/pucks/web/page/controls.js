// Keyboard, mouse and gamepad, as the state of one set of controls.

// Keys go by their place on the keyboard. Buttons are those of the standard gamepad layout.
export const BUTTONS = [
  { name: "passing", label: "Pass, or call", keys: ["KeyJ", "KeyX"], pad: [0], padLabel: "A" },
  { name: "shooting", label: "Shoot", keys: ["KeyK", "Space"], pad: [2, 7], padLabel: "X" },
  { name: "tackling", label: "Tackle", keys: ["KeyL", "KeyC"], pad: [1, 6], padLabel: "B" },
  { signal: "wave", label: "Wave", keys: ["KeyQ", "Digit1"], pad: [3, 14], padLabel: "Y" },
  { signal: "thumbs_up", label: "Thumbs up", keys: ["KeyE", "Digit2"], pad: [12], padLabel: "↑" },
  { signal: "reject", label: "Reject", keys: ["KeyR", "Digit3"], pad: [13], padLabel: "↓" },
  { signal: "point", label: "Point", keys: ["KeyF", "Digit4"], pad: [15], padLabel: "→" },
];
const WAYS = [
  [["KeyA", "ArrowLeft"], -1, 0],
  [["KeyD", "ArrowRight"], 1, 0],
  [["KeyW", "ArrowUp"], 0, -1],
  [["KeyS", "ArrowDown"], 0, 1],
];
const OURS = new Set([...BUTTONS.flatMap((each) => each.keys), ...WAYS.flatMap(([keys]) => keys)]);
const DEAD_ZONE = 0.2;
const MOUSE_MS = 3000;
const [PAD_CONFIRM, PAD_START] = [0, 9];

export const keyLabel = (code) => code.replace(/^(Key|Digit)/, "");

export class Controls {
  onPad = false;
  #held = new Set();
  #padHeld = [];
  #mouse = null;
  #sent = null;

  constructor(game) {
    this.game = game;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", ({ code }) => this.#held.delete(code) && this.poll());
    addEventListener("blur", () => this.#held.clear());
    addEventListener("pointermove", (event) => (this.#mouse = event));
  }

  /** The server lets go of everything on a pause, so it must hear again what is held. */
  resend() {
    this.#sent = null;
  }

  /** Call each frame. Keys also call it at once, so that a tap within a frame is not lost. */
  poll() {
    const pad = [...(navigator.getGamepads?.() ?? [])].find(Boolean);
    const down = pad?.buttons.map((button) => button.pressed) ?? [];
    const pressed = (index) => down[index] && !this.#padHeld[index];
    const playing = this.game.playing();
    if (playing && pressed(PAD_START)) this.game.onPause();
    else if (!playing && (pressed(PAD_START) || pressed(PAD_CONFIRM))) this.game.onConfirm();
    this.#padHeld = down;
    const [move, aim] = [stick(pad, 0), stick(pad, 2)];
    this.onPad ||= down.includes(true) || move.some(Boolean);
    if (!playing) return;

    const held = (keys) => keys.some((key) => this.#held.has(key));
    for (const [keys, x, y] of WAYS) {
      if (held(keys)) [move[0], move[1]] = [move[0] + x, move[1] + y];
    }
    const length = Math.max(1, Math.hypot(...move));
    const input = { move: move.map((v) => rounded(v / length)), aim: aim.map(rounded) };
    for (const { name, signal, keys, pad: buttons } of BUTTONS) {
      const on = held(keys) || buttons.some((index) => down[index]);
      if (name) input[name] = on;
      else if (on) input.signal = signal;
    }
    if (input.signal && this.#mouse && performance.now() - this.#mouse.timeStamp < MOUSE_MS) {
      input.spot = this.game.spotOf(this.#mouse);
    }
    const text = JSON.stringify(input);
    if (text !== this.#sent) this.game.onInput(input);
    this.#sent = text;
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (["Escape", "KeyP"].includes(event.code) && !event.repeat) this.game.onPause();
    // At full time no button has the focus.
    if (event.key === "Enter" && !event.repeat && event.target === document.body)
      this.game.onConfirm();
    if (!OURS.has(event.code) || !this.game.playing()) return;
    event.preventDefault();
    this.onPad = false;
    this.#held.add(event.code);
    this.poll();
  }
}

const rounded = (value) => Math.round(value * 50) / 50;

function stick(pad, first) {
  const [x, y] = [pad?.axes[first] ?? 0, pad?.axes[first + 1] ?? 0];
  return Math.hypot(x, y) < DEAD_ZONE ? [0, 0] : [x, y];
}
