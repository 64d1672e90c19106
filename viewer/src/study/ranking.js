// Putting videos in order with buttons alone, so a keyboard or a finger does as well as a mouse.
// It starts empty: any first order would pull the answers towards it.
import { el } from "../ui/dom.js";
import { videoName } from "./player.js";
import { say } from "./words.js";

export function ranking({ required }, { count, changed }) {
  const order = [];
  const all = [...Array(count).keys()];
  const pool = el(".options");
  const list = el("ol.ranks");
  const spoken = el(".unseen", { "aria-live": "polite" });
  const hint = el("p.hint", {}, say("rank_hint"));
  const element = el(".ranking", {}, hint, pool, list, spoken);

  /** Puts a video at a rank from 0, or takes it out. `focus` names the button to stay on. */
  function place(video, rank, focus) {
    if (order.includes(video)) order.splice(order.indexOf(video), 1);
    if (rank !== null) order.splice(rank, 0, video);
    draw();
    const news = rank === null ? "rank_removed" : "rank_is";
    spoken.textContent = say(news, { video: videoName(video), rank: rank + 1 });
    const target =
      element.querySelector(`[aria-label="${CSS.escape(focus)}"]:enabled`) ??
      (focus ? null : pool.querySelector(":enabled")) ??
      list.children[rank].querySelector(":enabled");
    target.focus();
    changed();
  }

  function draw() {
    pool.replaceChildren(
      ...all.map((video) => {
        const name = videoName(video);
        const onclick = () => place(video, order.length);
        const button = el("button.option", { type: "button", "aria-label": name, onclick }, name);
        button.disabled = order.includes(video);
        return button;
      }),
    );
    list.replaceChildren(...all.map((rank) => row(order[rank], rank)));
  }

  function row(video, rank) {
    const number = el("span.rank", {}, `${rank + 1}`);
    if (video === undefined) return el("li.empty", {}, number);
    const name = videoName(video);
    const control = (sign, label, to) => {
      const onclick = () => place(video, to, to === null ? name : label);
      const attributes = { type: "button", title: label, "aria-label": label, onclick };
      const button = el("button.small", attributes, sign);
      button.disabled = to !== null && (to < 0 || to >= order.length);
      return button;
    };
    return el(
      "li",
      {},
      number,
      el("span.name", {}, name),
      control("↑", say("rank_up", { video: name }), rank - 1),
      control("↓", say("rank_down", { video: name }), rank + 1),
      control("×", say("rank_remove", { video: name }), null),
    );
  }

  draw();
  const value = () => (order.length < count ? null : all.map((video) => order.indexOf(video) + 1));
  // Part of an order is no answer, and would be sent as none.
  const isPartial = () => order.length > 0 && order.length < count;
  const problem = () => isPartial() && say(required ? "unanswered_video" : "unfinished_ranking");
  return { element, value, problem };
}
