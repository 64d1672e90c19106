// The card for one finding, with its remedy, or for one touch, with its line for an edits file.
import { ACTIONS, editLine, span } from "../notes.js";
import { el, iconButton } from "./dom.js";

export function detailsOf(note, close) {
  const title = el("h3", {}, el("b", {}, note.title), " ", note.where);
  return el(
    `.details.${note.tone}`,
    {},
    el("header", {}, title, iconButton("close", "Close", close)),
    el("p.facts", {}, [span(note), note.size].filter(Boolean).join(" · ")),
    note.message && el("p", {}, note.message),
    note.remedy && el("p.remedy", {}, withOptions(note.remedy)),
    note.kind === "touches" && isEditable(note) && editor(note),
  );
}

/** An edits file names only a character's own parts and the floor. */
const isEditable = (touch) => !touch.on_set && !touch.surface.startsWith("partner");

/** Text in which command options stand out, and do not break at their hyphens. */
function withOptions(text) {
  return text.split(/(--[a-z-]+)/).map((piece, i) => (i % 2 ? el("kbd", {}, piece) : piece));
}

function editor(touch) {
  const [line, meaning] = [el("code"), el("p.facts")];
  const copy = el("button.copy", { onclick: () => copyText(line, copy) });
  const buttons = Object.keys(ACTIONS).map((action) =>
    el("button.switch", { onclick: () => choose(action) }, action),
  );

  function choose(action) {
    line.textContent = editLine(touch, action);
    meaning.textContent = ACTIONS[action];
    copy.textContent = "Copy";
    for (const button of buttons)
      button.setAttribute("aria-pressed", button.textContent === action);
  }

  choose("pin");
  const hint = [
    "Put it under ",
    el("kbd", {}, "touches:"),
    withOptions(" in the --edits file."),
  ].flat();
  return [el(".group", {}, buttons, copy), meaning, line, el("p.facts", {}, hint)];
}

async function copyText(source, button) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source); // the browser refuses, so the user must copy it
    button.textContent = "Selected";
  }
}
