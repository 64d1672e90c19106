// Screens with nothing to answer: consent, instructions, rests and the end.
import { el } from "../ui/dom.js";
import { isId } from "./link.js";

const REDIRECT_MS = 3000;
const GLANCE_WORDS = 12;

const PAGES = {
  instructions: ["Instructions"],
  ready: ["Ready?", "Watch each video to its end, and then answer."],
  part: ["Next part", "The next part begins when you continue."],
  practised: ["That was the practice", "Your answers count from here on."],
  rest: ["Take a short break", "Rest your eyes for a moment, and continue when you are ready."],
  back: ["Welcome back", "Your answers so far are saved. You will carry on where you left off."],
};

const STOPS = {
  declined: ["You have not joined the study", "Nothing was recorded. Thank you for your time."],
  full: ["This study is full", "It has all the participants that it needs for now. Thank you."],
  other_session: [
    "You have already begun this study",
    "To carry on, open it by the link that you used the first time.",
  ],
  unknown: [
    "You are no longer in this study",
    "The server has no record of your session. Please contact the researcher.",
  ],
  bad_preview: ["This preview link is out of date", "Ask the researcher for a new one."],
  unplayable: [
    "This browser cannot play the videos",
    "Please reload the page, or open it in a recent Chrome, Edge, Firefox or Safari.",
  ],
  fault: [
    "Something went wrong",
    "Your earlier answers are saved. Please reload the page, or contact the researcher.",
  ],
};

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
  const [heading, words] = PAGES[kind];
  return new Promise((resolve) => {
    // The second half of a double click on the last answer must not skip the page.
    const onclick = (event) => event.detail < 2 && resolve();
    const button = el("button.primary", { onclick }, "Continue");
    card(display, heading, prose(words), prose(text), el(".actions", {}, button));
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
    const begin = el("button.primary", { disabled: "", onclick: agree }, "Begin");
    const decline = () => resolve({ consent: false });
    const oninput = () => (begin.disabled = !box.checked || (needsId && !isId(id.value.trim())));
    const fields = el(
      ".agreement",
      { oninput },
      needsId && el("label.field", {}, "Your Prolific ID", id),
      el("label.tick", {}, box, "I have read this, and I agree to take part."),
    );
    const leave = el("button.quiet", { onclick: decline }, "I do not agree");
    card(display, title, prose(consent), fields, el(".actions", {}, begin, leave));
  });
}

export function showStop(display, code, url) {
  const [heading, words] = STOPS[code] ?? STOPS.fault;
  card(display, heading, prose(words), url && wayBack(url, true));
}

/** A debriefing is not snatched away: if there is one to read, the way back is the button. */
export function showEnd(display, { participant, end: { text, url } }) {
  const name = el("strong", {}, participant);
  const isBrief = (text ?? "").trim().split(/\s+/).length <= GLANCE_WORDS;
  const isAutomatic = isBrief && !participant.startsWith("preview");
  card(
    display,
    "Thank you",
    prose(text ?? "All your answers are saved."),
    !url && prose("You may close this page."),
    el("p.soft", {}, "If you ever want your answers deleted, tell the researcher this: ", name),
    url && wayBack(url, isAutomatic),
  );
}

function wayBack(url, isAutomatic) {
  const code = new URL(url).searchParams.get("cc");
  if (isAutomatic) setTimeout(() => location.assign(url), REDIRECT_MS);
  return el(
    ".actions",
    {},
    el("a.button.primary", { href: url, rel: "noreferrer" }, "Return to Prolific"),
    code && el("span.soft", {}, "Your code is ", el("strong", {}, code)),
  );
}
