// The side list of findings and touches, and the details of the selected one.
import { span } from "../notes.js";
import { detailsOf } from "./details.js";
import { el } from "./dom.js";

export function makeList(session) {
  const [list, details] = [el(".list"), el(".slot", { "aria-live": "polite" })];
  const element = el("aside", {}, list, details);
  let rows = new Map();

  function row(note) {
    const button = el(
      `button.row.${note.kind}.${note.tone}`,
      { onclick: () => session.select(note) },
      el("span.what", {}, el("b", {}, note.title), " ", note.where),
      el("span.size", {}, note.size),
      el("span.when", {}, span(note)),
    );
    rows.set(note, button);
    return button;
  }

  function section(actor) {
    const { checked, findings } = actor.clip;
    const notes = session.notes.filter((note) => note.actor === actor);
    const groups = ["findings", "touches"].flatMap((kind) => {
      const own = notes.filter((note) => note.kind === kind);
      return own.length
        ? [el("h4", {}, kind, el("span", {}, `${own.length}`)), ...own.map(row)]
        : [];
    });
    const passedOver = !checked && actor.clips.some((clip) => clip.checked);
    const verdict = passedOver
      ? el(
          "p.unchecked",
          {},
          "Not checked. Add ",
          el("kbd", {}, "--check"),
          " to check every clip.",
        )
      : checked && !findings.length && el("p.clean", {}, "No findings");
    const heading = session.actors.length > 1 && el("h3", {}, session.nameOf(actor));
    return (verdict || groups.length > 0) && el("section", {}, heading, verdict, groups);
  }

  function markSelected() {
    const { selected } = session;
    for (const [note, button] of rows) button.setAttribute("aria-current", note === selected);
    details.replaceChildren(...(selected ? [detailsOf(selected, () => session.select(null))] : []));
    rows.get(selected)?.scrollIntoView({ block: "nearest" });
  }

  session.on("clips shown", () => {
    rows = new Map();
    list.replaceChildren(...session.actors.map(section).filter(Boolean));
    element.hidden = !list.children.length;
    markSelected();
  });
  session.on("selected", markSelected);
  return element;
}
