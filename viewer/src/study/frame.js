// What stays around every screen: the title, progress, and notices.
import { el } from "../ui/dom.js";
import { say } from "./words.js";

export function marksOf({ draft, simulated }, isPreview) {
  const marks = [isPreview && "Preview", draft && "Draft videos", simulated && "Simulated"];
  return marks.filter(Boolean).map((mark) => el("span.mark", {}, mark));
}

export class Frame {
  #outages = 0;
  #timer;

  constructor() {
    this.title = el("span.title", {}, document.title);
    this.marks = el("span.marks");
    this.share = el("span.share");
    const bar = { role: "progressbar", "aria-label": say("progress"), hidden: "" };
    this.bar = el(".bar", bar, el(""));
    this.notice = el(".notice", { role: "status" });
    this.display = el("main");
    const header = el("header", {}, this.title, this.marks, this.share, this.bar);
    document.body.append(header, this.display, this.notice);
  }

  progress({ step, steps }) {
    const percent = Math.floor((100 * step) / steps);
    this.bar.hidden = false;
    this.bar.setAttribute("aria-valuenow", percent);
    this.bar.style.setProperty("--done", `${(100 * step) / steps}%`);
    this.share.textContent = say("done", { percent });
  }

  /** A blip of under a second is not worth a glance away from the video. */
  outage(begins) {
    this.#outages += begins ? 1 : -1;
    if (this.#outages === 0) {
      clearTimeout(this.#timer);
      this.notice.textContent = "";
    } else if (begins && this.#outages === 1) {
      this.#timer = setTimeout(() => (this.notice.textContent = say("reconnecting")), 800);
    }
  }
}
