// Everything written around the pitch: score, clock, commentary and the result.
import { BUTTONS, keyLabel } from "./controls.js";
import { TEAMS, byId, make } from "./dom.js";

const LINES = 3;
// Words for what a condition hides would give it away.
const TALK = new Set(["announce", "answer", "cancel", "anger"]);
const FIGURES = [
  ["Shots", "shots"],
  ["Passes completed", "passes_completed"],
  ["Tackles won", "tackles"],
  ["Calls for the ball", "calls"],
  ["Kicks called off", "dropped"],
];

export class Hud {
  #onPad = null;

  begin(match) {
    this.match = match;
    this.condition = this.scorer = this.result = null;
    byId("feed").replaceChildren();
    byId("hints").hidden = !match.settings?.person;
    for (const team of TEAMS) write(team, 0);
    byId("board").style.visibility = match.players ? "" : "hidden";
    write("banner", "");
  }

  follow({ now, events, result }) {
    TEAMS.forEach((team, index) => write(team, now.score[index]));
    const left = Math.ceil(now.clock_s);
    write("clock", `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
    byId("clock").classList.toggle("late", left <= 10);
    if (now.condition !== this.condition) {
      this.condition = now.condition;
      document.querySelector(`#condition [value=${now.condition}]`).checked = true;
    }
    for (const event of events) {
      if (event.kind === "goal") this.scorer = event.team;
      if (now.condition === "full" || !TALK.has(event.kind)) this.say(event.text, event);
    }
    const goal = this.match.settings.person && this.scorer === 1 ? "Blue scores" : "GOAL!";
    const over = result ? "" : "Full time";
    write("banner", { "kick-off": "Ready…", goal, over }[now.phase] ?? "");
    if (result && !this.result) this.#sumUp((this.result = result));
  }

  say(text, { kind = "error", team = null, player = null } = {}) {
    const feed = byId("feed");
    const line = make("li", { className: TEAMS[team] ?? "" }, text);
    Object.assign(line.dataset, { kind, player });
    feed.append(line);
    while (feed.children.length > LINES) feed.firstChild.remove();
  }

  showDevice(onPad) {
    if (onPad === this.#onPad) return;
    this.#onPad = onPad;
    const hint = (key, label) => make("span", {}, make("kbd", {}, key), label);
    byId("hints").replaceChildren(
      hint(onPad ? "stick" : "WASD", "Move"),
      ...BUTTONS.map((each) => hint(onPad ? each.padLabel : keyLabel(each.keys[0]), each.label)),
    );
  }

  #sumUp({ score: [red, blue], counts, possession_s: held }) {
    const [win, loss] = this.match.settings.person
      ? ["You win", "You lose"]
      : ["Red wins", "Blue wins"];
    write("verdict", `${red > blue ? win : red < blue ? loss : "A draw"}, ${red}–${blue}`);
    const share = Math.round((100 * held[0]) / (held[0] + held[1]) || 50);
    const rows = [
      ["", ["Red", "Blue"]],
      ["Possession", [`${share}%`, `${100 - share}%`]],
      ...FIGURES.map(([label, key]) => [label, counts[key]]),
    ];
    byId("figures").replaceChildren(
      ...rows.map(([label, [ours, theirs]]) =>
        make("tr", {}, make("td", {}, ours), make("th", {}, label), make("td", {}, theirs)),
      ),
    );
  }
}

function write(id, text) {
  if (byId(id).textContent !== String(text)) byId(id).textContent = text;
}
