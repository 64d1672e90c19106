// The start screen.
import { BUTTONS, keyLabel } from "./controls.js";
import { TEAMS, byId, make } from "./dom.js";

const PERSONALITIES = {
  steady: "Weighs what you say",
  obliging: "Gives way easily",
  stubborn: "Rarely listens",
  cheerful: "Expects the best",
  anxious: "Doubts, and loses heart",
  hothead: "Quick to anger",
};
const USUAL = [
  ["steady", "obliging", "hothead"],
  ["steady", "cheerful", "stubborn"],
];

export class Menu {
  constructor(onStart) {
    const form = document.querySelector("#start form");
    const rows = USUAL.flatMap((names, team) => names.map((name, at) => row(team, at, name)));
    byId("cast").append(...rows.slice(1).map((each) => each.label));
    const inPlay = () => rows.filter((each) => each.place < form.elements.size.value);
    form.onchange = () => rows.forEach((each) => (each.label.hidden = !inPlay().includes(each)));
    form.onchange();

    const start = (person) =>
      onStart({
        team_size: Number(form.elements.size.value),
        length_s: Number(form.elements.length_s.value),
        pace: Number(form.elements.pace.value),
        opponents: form.elements.opponents.value,
        level: form.elements.level.value,
        personalities: inPlay().map((each) => each.select.value),
        condition: document.querySelector("#condition :checked").value,
        person,
      });
    form.onsubmit = (event) => {
      event.preventDefault();
      start(true);
    };
    byId("watch").onclick = () => start(false);
    byId("controls").append(
      line("Move", ["W A S D", "arrows"], "left stick"),
      ...BUTTONS.map((each) => line(each.label, each.keys.map(keyLabel), each.padLabel)),
      line("Pause", ["Esc", "P"], "start"),
    );
  }
}

function row(team, place, usual) {
  const options = Object.keys(PERSONALITIES).map((name) => make("option", {}, name));
  const select = make("select", {}, ...options);
  const note = make("small");
  select.value = usual;
  select.oninput = () => (note.textContent = PERSONALITIES[select.value]);
  select.oninput();
  const who = make("span", {}, team ? "Opponent" : "Teammate");
  return { place, select, label: make("label", { className: TEAMS[team] }, who, select, note) };
}

function line(label, keys, pad) {
  const cell = (names) => make("td", {}, ...names.map((name) => make("kbd", {}, name)));
  return make("tr", {}, make("td", {}, label), cell(keys), cell([pad]));
}
