// A participant's page. The server holds the plan, so jsPsych's timeline is one loop: read
// whatever comes before the step that is due, then do that step.
import { initJsPsych, ParameterType } from "jspsych";
import { Frame, marksOf } from "./frame.js";
import { Refusal } from "./http.js";
import { Link } from "./link.js";
import { Preloader } from "./preload.js";
import { askConsent, readPage, showEnd, showStop } from "./reading.js";
import { runStep } from "./trial.js";

/** A jsPsych trial that lasts as long as its `show`, which is given the display element. */
class ScreenPlugin {
  static info = {
    name: "jostle-screen",
    version: "1.0.0",
    parameters: { show: { type: ParameterType.FUNCTION } },
    data: {},
  };

  async trial(display, { show }, onLoad) {
    onLoad();
    await show(display);
  }
}

const frame = new Frame();
const link = new Link((begins) => frame.outage(begins));
const preloader = new Preloader(link);

async function run() {
  const front = await link.front();
  const isPreview = link.arrival.preview !== undefined;
  frame.marks.append(...marksOf(front, isPreview));
  await link.resume();
  let isBack = link.state?.step > 0;
  let foreseen = link.state;

  async function consent(display) {
    const given = await askConsent(display, front, front.needsId && !link.arrival.id && !isPreview);
    if (given.consent) await link.join(given);
  }

  async function tellLoss(display) {
    if (link.loss) await readPage(display, { kind: link.loss });
    link.loss = null;
  }

  /** Answers are analysed by the instructions that are served, so new ones must be read. */
  function isRevised() {
    const then = foreseen?.screens[link.state.step - foreseen.step];
    return then && `${then.instructions}` !== `${link.state.screens[0].instructions}`;
  }

  async function read(display) {
    await tellLoss(display);
    const { before, instructions = [] } = link.state.screens[0];
    frame.progress(link.state);
    preloader.fetch();
    const reminder = instructions.filter((text) => !before.some((page) => page.text === text));
    if (isBack) await readPage(display, { kind: "back", text: reminder.join("\n\n") });
    else if (isRevised() && reminder.length) {
      await readPage(display, { kind: "instructions", text: reminder.join("\n\n") });
    }
    [isBack, foreseen] = [false, link.state];
    for (const page of before) await readPage(display, page);
  }

  async function step(display) {
    try {
      await runStep(display, link, preloader.fetch());
    } catch (error) {
      if (error.code !== "out_of_step") throw error;
      await link.resync();
    }
  }

  const isDue = () => link.state?.screens.length > 0;
  const screen = (show) => ({ type: ScreenPlugin, show, record_data: false });
  await initJsPsych({ display_element: frame.display, use_webaudio: false }).run([
    { timeline: [screen(consent)], conditional_function: () => !link.state },
    { timeline: [screen(read), screen(step)], conditional_function: isDue, loop_function: isDue },
  ]);

  if (!link.state) return showStop(frame.display, "declined", front.declinedUrl);
  await tellLoss(frame.display);
  frame.progress(link.state);
  showEnd(frame.display, link.state);
}

run().catch((error) => {
  if (!(error instanceof Refusal)) console.error(error);
  showStop(frame.display, error.code);
});
