// Screens with nothing to answer: consent, instructions, rests and the end.
import { el } from "../ui/dom.js";
import { isId } from "./link.js";
import { say } from "./words.js";

const REDIRECT_MS = 3000;
const GLANCE_WORDS = 12;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** Plain text, in which a blank line starts a paragraph, and lines that begin "- " are a list. */
export function prose(text) {
  return (text ?? "")
    .trim()
    .split(/\n\s*\n/)
    .filter(Boolean)
    .flatMap((block) => {
      const [lead, ...items] = `\n${block}`.split(/\n\s*- /);
      const list = el("ul", {}, ...items.map((item) => el("li", {}, item)));
      return [lead.trim() && el("p", {}, lead), items.length && list].filter(Boolean);
    });
}

export function card(display, heading, ...content) {
  const title = el("h1", { tabindex: -1 }, heading);
  display.replaceChildren(el("section.card", {}, title, ...content));
  scrollTo(0, 0);
  title.focus({ preventScroll: true });
}

export function readPage(display, { kind, text }) {
  return new Promise((resolve) => {
    // The second half of a double click on the last answer must not skip the page.
    const onclick = (event) => event.detail < 2 && resolve();
    const button = el("button.primary", { onclick }, say("continue"));
    card(display, say(`${kind}_title`), prose(say(kind)), prose(text), el(".actions", {}, button));
    button.focus({ preventScroll: true });
  });
}

/** Gives `{consent, id}`. The ID is asked for only if the study needs one and the link has none. */
export function askConsent(display, { title, consent }, needsId) {
  return new Promise((resolve) => {
    const id = el("input", { type: "text", autocomplete: "off", spellcheck: false });
    const box = el("input", { type: "checkbox" });
    const agree = () => {
      begin.disabled = true;
      resolve({ consent: true, ...(needsId && { id: id.value.trim() }) });
    };
    const begin = el("button.primary", { disabled: "", onclick: agree }, say("begin"));
    const decline = () => resolve({ consent: false });
    const oninput = () => (begin.disabled = !box.checked || (needsId && !isId(id.value.trim())));
    const fields = el(
      ".agreement",
      { oninput },
      needsId && el("label.field", {}, say("prolific_id"), id),
      el("label.tick", {}, box, say("agree")),
    );
    const leave = el("button.quiet", { onclick: decline }, say("disagree"));
    card(display, title, prose(consent), fields, el(".actions", {}, begin, leave));
  });
}

export function showStop(display, code, url) {
  const kind = say(`${code}_title`) ? code : "fault";
  card(display, say(`${kind}_title`), prose(say(kind)), url && wayBack(url, true));
}

/** A debriefing is not snatched away: if there is one to read, the way back is the button. */
export function showEnd(display, { participant, end: { text, url } }) {
  const name = el("strong", {}, participant);
  const isBrief = (text ?? "").replace(UNSPACED, " _ ").trim().split(/\s+/).length <= GLANCE_WORDS;
  const isAutomatic = isBrief && !participant.startsWith("preview");
  card(
    display,
    say("end_title"),
    prose(text ?? say("saved")),
    !url && prose(say("close")),
    el("p.soft", {}, say("deletion"), " ", name),
    url && wayBack(url, isAutomatic),
  );
}

function wayBack(url, isAutomatic) {
  const code = new URL(url).searchParams.get("cc");
  if (isAutomatic) setTimeout(() => location.assign(url), REDIRECT_MS);
  return el(
    ".actions",
    {},
    el("a.button.primary", { href: url, rel: "noreferrer" }, say("return")),
    code && el("span.soft", {}, say("code"), " ", el("strong", {}, code)),
  );
}
