// The page's title, a tab for each exhibit, and the open one's caption.
import { el, iconButton } from "./dom.js";

export function makeHeader({ title, exhibits }, open, help) {
  const caption = el("p.caption");
  const tabs = exhibits.map((exhibit, index) =>
    el("button", { role: "tab", onclick: () => open(index) }, exhibit.title),
  );
  const top = el(
    ".top",
    {},
    el("h1", {}, "jostle", el("span", { title }, title.replace(/^jostle( |$)/, ""))),
    tabs.length > 1 && el("nav", { role: "tablist" }, tabs),
    iconButton("help", "Keys", () => help.showModal()),
  );

  function mark(index) {
    tabs.forEach((tab, i) => tab.setAttribute("aria-selected", i === index));
    caption.textContent = exhibits[index].caption;
  }
  return { element: el("header.masthead", {}, top, caption), mark };
}
