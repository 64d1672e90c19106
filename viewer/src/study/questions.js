// One control for each kind of question. None starts with an answer.
// A control is `{element, value(), keys?, problem?()}`, and its value is null until given.
import { el } from "../ui/dom.js";
import { letter, videoName } from "./player.js";
import { ranking } from "./ranking.js";
import { say } from "./words.js";

let groups = 0;

/** One of `{value, text, key, note}`. When `quick`, they are buttons, as a press ends the trial. */
function oneOf(spec, options, { quick, changed, label }) {
  const name = `group${groups++}`;
  const keys = {};
  let chosen = null;
  const items = options.map(({ value, text, key, note }) => {
    const choose = () => {
      chosen = value;
      if (quick) item.classList.add("chosen");
      changed();
    };
    const face = [
      el("span", {}, text),
      quick && key && key !== text && el("kbd", { "aria-hidden": true }, key),
      note && el("small", {}, note),
    ];
    const item = quick
      ? el("button.option", { type: "button", onclick: choose }, face)
      : el("label.option", {}, el("input", { type: "radio", name, onchange: choose }), face);
    if (quick && key) keys[key.toLowerCase()] = choose;
    return item;
  });
  const attributes = { role: quick ? "group" : "radiogroup", "aria-label": label };
  return { element: el(spec, attributes, items), value: () => chosen, keys };
}

function withEnds(control, labels) {
  const ends = labels.length ? el(".ends", {}, ...labels.map((end) => el("span", {}, end))) : null;
  return { ...control, element: el(".scale", {}, control.element, ends) };
}

function yesNo({ labels: [yes = say("answer_yes"), no = say("answer_no")] }, context) {
  const options = [
    { value: 1, text: yes, key: "F" },
    { value: 0, text: no, key: "J" },
  ];
  return oneOf(".options", options, context);
}

function likert({ points, labels }, context) {
  const isEach = labels.length === points;
  const options = Array.from({ length: points }, (_, index) => ({
    value: index + 1,
    text: `${index + 1}`,
    key: points < 10 && `${index + 1}`,
    note: isEach && labels[index],
  }));
  return withEnds(oneOf(".options.points", options, context), isEach ? [] : labels);
}

function choice({ options }, context) {
  const each = options.map((option) => ({ value: option, text: option }));
  return oneOf(".options.words", each, context);
}

function sideBySide(_, context) {
  const options = Array.from({ length: context.count }, (_, index) => ({
    value: index,
    text: videoName(index),
    key: letter(index),
  }));
  return oneOf(".options", options, context);
}

function slider({ min, max, step, labels }, { changed, label }) {
  const input = el("input.untouched", { type: "range", min, max, step, "aria-label": label });
  const touch = () => {
    input.classList.remove("untouched");
    changed();
  };
  // A click on the hidden thumb itself moves nothing, so it fires no input.
  input.oninput = input.onclick = touch;
  const value = () => (input.classList.contains("untouched") ? null : input.valueAsNumber);
  return withEnds({ element: input, value }, labels.length ? labels : [`${min}`, `${max}`]);
}

/** With a decimal point or comma. Three decimals where `places` is fewer may mean thousands. */
function numberIn(typed, places) {
  const text = typed
    .normalize("NFKC")
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (arabic) => arabic.charCodeAt(0) % 16)
    .replace(/[,\u066b]/, ".")
    .replace("\u2212", "-");
  const parts = /^[+-]?(?=\.?\d)\d*(?:\.(\d*))?$/.exec(text);
  return parts && !(parts[1]?.length === 3 && places < 3) ? Number(text) : NaN;
}

// Browsers differ over a number field's comma: Chromium can drop it, and so read 7,5 as 75.
function number({ min, max, step }, { changed, label }) {
  const inputmode = min < 0 ? "text" : "decimal"; // a phone's number pad may have no minus
  const attributes = { type: "text", inputmode, "aria-label": label, oninput: changed };
  const input = el("input.number", attributes);
  const places = Math.max(...[min, step].map((each) => `${each}`.split(".")[1]?.length ?? 0));
  const value = () => (input.value.trim() ? numberIn(input.value.trim(), places) : null);
  const fits = (given, steps = (given - min) / step) =>
    given >= min && given <= max && Math.abs(steps - Math.round(steps)) <= 1e-6;
  const sort = step === 1 && Number.isInteger(min) ? "whole_number" : "number";
  const problem = () => value() !== null && !fits(value()) && say(sort, { min, max, step });
  return { element: input, value, problem };
}

// A `maxlength` would cut what is pasted, and ignore what is typed, without a word.
function text({ maxLength }, { changed, label }) {
  const attributes = { rows: 3, "aria-label": label, oninput: changed };
  const area = el("textarea", attributes);
  // The round trip mends half an emoji, which is no text to the server.
  const whole = () => new TextDecoder().decode(new TextEncoder().encode(area.value));
  const value = () =>
    whole()
      .replace(/[\0\x1c-\x1f\x85]/g, "")
      .trim() || null;
  const problem = (length = [...(value() ?? "")].length) =>
    length > maxLength && say("too_long", { length, max: maxLength });
  return { element: area, value, problem };
}

const CONTROLS = { yes_no: yesNo, side_by_side: sideBySide, likert, slider, number, choice, text };

/** The same rating of each video. */
function ofEach(question, context) {
  const rows = Array.from({ length: context.count }, (_, index) => {
    const name = videoName(index);
    const control = CONTROLS[question.type](question, { ...context, label: name });
    return {
      control,
      element: el(".row", {}, el("span.name", {}, letter(index)), control.element),
    };
  });
  const values = () => rows.map((row) => row.control.value());
  return {
    element: el(".each", {}, ...rows.map((row) => row.element)),
    value: () => (values().every((value) => value === null) ? null : values()),
    problem: () => question.required && values().includes(null) && say("unanswered_video"),
  };
}

const isRatedEach = ({ type, perVideo }) => perVideo && !["side_by_side", "ranking"].includes(type);

/** Whether a press can be the whole answer. */
export const isOnePress = (question) =>
  ["yes_no", "likert", "choice", "side_by_side"].includes(question.type) &&
  question.required &&
  !isRatedEach(question);

/** `context` is `{count, quick, changed}`: of compared videos, `isOnePress`, and a callback. */
export function controlFor(question, context) {
  const make = isRatedEach(question) ? ofEach : (CONTROLS[question.type] ?? ranking);
  return make(question, { ...context, label: question.prompt });
}
