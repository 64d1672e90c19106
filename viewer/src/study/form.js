// A screen's questions, their response times, and the way on.
import { el } from "../ui/dom.js";
import { controlFor, isOnePress } from "./questions.js";
import { say } from "./words.js";

export class Form {
  #opened = null;

  constructor({ questions, videos }) {
    // With no video to wait for, a press that was meant for the last trial could answer this one.
    this.quick = videos.length > 0 && questions.length === 1 && isOnePress(questions[0]);
    this.answered = new Promise((resolve) => (this.resolve = resolve));
    const count = videos.filter((video) => !video.label).length;
    this.items = questions.map((question) => this.#item(question, count));
    this.button = !this.quick && el("button.primary", { type: "submit" }, say("continue"));
    const actions = this.button && el(".actions", {}, this.button);
    const items = this.items.map((item) => item.element);
    this.fields = el("fieldset", { disabled: "" }, items, actions);
    const onsubmit = (event) => (event.preventDefault(), this.#submit());
    const attributes = { novalidate: "", autocomplete: "off", onsubmit };
    this.element = el("form", attributes, this.fields);
  }

  /** Response times run from the first call. */
  open() {
    this.#opened ??= performance.now();
    this.fields.disabled = false;
    addEventListener("keydown", this.#onKey);
  }

  shut() {
    this.fields.disabled = true;
    removeEventListener("keydown", this.#onKey);
  }

  #onKey = (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || !this.quick) return;
    // A Cyrillic keyboard has no F, and a French one has its digits under Shift.
    const place = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
    const key = /^[a-z\d]$/i.test(event.key) ? event.key : place;
    this.items[0].control.keys[key?.toLowerCase()]?.();
  };

  #item(question, count) {
    const item = { question, rt: null, message: el("p.problem", { role: "alert" }) };
    const changed = () => {
      item.rt = Math.round(performance.now() - this.#opened);
      item.message.textContent = "";
      if (this.quick) this.#submit();
    };
    item.control = controlFor(question, { count, changed, quick: this.quick });
    const optional = !question.required && el("span.soft", {}, ` ${say("optional")}`);
    const prompt = el("p.prompt", {}, question.prompt, optional);
    item.element = el(".question", {}, prompt, item.control.element, item.message);
    return item;
  }

  #submit() {
    for (const { question, control, message } of this.items) {
      const isMissing = question.required && control.value() === null;
      message.textContent = control.problem?.() || (isMissing ? say("unanswered") : "");
    }
    const wanting = this.items.find((item) => item.message.textContent);
    if (wanting) {
      wanting.element.querySelector(":enabled").focus({ preventScroll: true });
      wanting.element.scrollIntoView({ block: "center", behavior: "smooth" });
      return;
    }
    this.shut();
    this.element.classList.add("sent");
    this.resolve(this.items.map(({ control, rt }) => ({ value: control.value(), rt_ms: rt })));
  }
}
