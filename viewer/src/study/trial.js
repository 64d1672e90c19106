// One step: its videos, then its questions. It ends when the server has stored the answer.
import { el } from "../ui/dom.js";
import { Form } from "./form.js";
import { Player } from "./player.js";
import { card, prose } from "./reading.js";
import { say } from "./words.js";

const KEPT_PX = 200; // about what the header and a question take of the window's height

/** Gives a function that stops counting, and tells for how many ms the page was out of sight. */
function timeHidden() {
  let [total, since] = [0, performance.now()];
  const note = () => {
    if (!document.hidden) total += performance.now() - since;
    since = performance.now();
  };
  document.addEventListener("visibilitychange", note);
  return () => {
    document.removeEventListener("visibilitychange", note);
    return Math.round(total);
  };
}

/** One line of controls goes under the videos, and anything longer beside them. */
function layoutOf({ questions }, form) {
  if (form.quick || !questions.length) return "quick";
  return questions.length > 1 || questions[0].perVideo ? "long" : "short";
}

export async function runStep(display, link, blobs) {
  const [screen] = link.state.screens;
  const form = new Form(screen);
  const hiddenMs = timeHidden();
  let playback = {};
  if (screen.videos.length) {
    playback = await watch(display, screen, form, { link, blobs });
  } else {
    card(display, say(`${screen.kind}_title`) ?? say("question_title"), form.element);
    form.open();
  }
  const answers = await form.answered;
  await link.answer(answers, { ...playback, hidden_ms: hiddenMs() });
}

/** Plays until the form is answered, which it can be only between whole plays. */
async function watch(display, screen, form, { link, blobs }) {
  const player = new Player(screen.videos);
  const button = el("button.quiet", { hidden: "" });
  const isAsked = screen.questions.length > 0;
  const mark = isAsked ? "practice" : "example";
  const tag = screen.kind === "practice" && el("span.mark", {}, say(mark));
  const lead = (tag || screen.text) && el(".lead", {}, tag, prose(screen.text));
  const top = el(".watching", {}, player.element, el(".controls", {}, button));
  const section = el(`section.trial.${layoutOf(screen, form)}`, {}, lead, top);
  section.append(form.element);
  display.replaceChildren(section);
  player.arrange(top.clientWidth / Math.max(innerHeight - KEPT_PX, 1));
  scrollTo(0, 0);

  const pressed = (words) => {
    [button.textContent, button.hidden] = [words, false];
    return new Promise((resolve) => (button.onclick = () => resolve((button.hidden = true))));
  };
  const start = (words) => {
    const press = pressed(words);
    button.focus({ preventScroll: true });
    return press;
  };
  let plays;
  const playWhole = async () => {
    for (plays = link.countPlay(); !(await player.play()); plays = link.countPlay()) {
      player.show("blank");
      await start(say("play_from_start"));
    }
  };

  try {
    await player.load(await blobs);
    if (screen.start === "click") await start(say("play"));
    do {
      form.shut();
      top.scrollIntoView({ block: "nearest" });
      await playWhole();
      // A last frame left standing could be studied at leisure.
      if (!screen.replay && screen.videos.length === 1) player.show("blank");
      form.open();
      if (!isAsked) form.button.focus({ preventScroll: true });
    } while (
      await Promise.race([
        form.answered.then(() => false),
        ...(screen.replay ? [pressed(say("play_again"))] : []),
      ])
    );
    button.disabled = true;
    player.show("blank");
    return { ...player.measured(), plays };
  } finally {
    player.close();
  }
}
