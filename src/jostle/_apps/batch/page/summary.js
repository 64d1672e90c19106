const batch = JSON.parse(document.getElementById("values").textContent);
const results = batch.results;
const PAGE_ROWS = 200;
const REASONS_SHOWN = 2;
const MEANINGS = {
  failed: "not written",
  pending: "the run ended first",
  flawed: batch.checked ? "fail the check" : "miss a touch",
  warned: "written, with a warning",
  clean: batch.checked ? "pass the check" : "no touch missed, no warning",
  skipped: "hold no animation",
};
const chosen = { status: null, character: null, cause: null };
const toggles = [];
let matching = results;

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const fileOf = (path) => path.split(/[\\/]/).pop();

/** Strings among the children become text nodes, so no name is ever read as markup. */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child != null));
  return element;
}

/** A message without the file's name in front, which its row shows already. */
function plain(row, message) {
  const start = [row.motion, fileOf(row.motion)].find((name) => message.startsWith(`${name}: `));
  return start ? message.slice(start.length + 2) : message;
}

/** The kinds of reason that a row has, each with its tone, free of names and numbers. */
function causesOf(row) {
  const kind = (message) =>
    plain(row, message)
      .replace(/^((line |byte |clip |\/)[^:]*: )+/, "")
      .replace(/^'[^']*'/, "a side file")
      .replace(/'[^']*'|\d+(\.\d+)?/g, "…")
      .split(/[;:(]/)[0]
      .trim();
  const causes = new Map(row.warnings.map((message) => [kind(message), "warned"]));
  for (const fault of row.faults) {
    const surface = fault.message.replace(/.* from the (left |right )?/, "");
    const touch = surface === "hand" ? "the hands do not meet" : `a hand misses the ${surface}`;
    const name = fault.rule === "touch_missed" ? touch : fault.rule.replaceAll("_", " ");
    causes.set(name, batch.checked && fault.level === "warning" ? "warned" : "flawed");
  }
  if (row.status === "failed") causes.set(kind(row.error), "failed");
  return causes;
}

function toggle(key, value, className, ...children) {
  const button = make("button", className, ...children);
  button.onclick = () => {
    chosen[key] = chosen[key] === value ? null : value;
    filter();
  };
  toggles.push(() => button.setAttribute("aria-pressed", chosen[key] === value));
  return button;
}

function bar(parts, whole) {
  const pieces = parts.filter(([, count]) => count).map(([status, count]) => {
    const piece = make("i", status);
    piece.style.width = `${(100 * count) / whole}%`;
    piece.title = `${count} ${status}`;
    return piece;
  });
  return make("span", "bar", ...pieces);
}

function timeline(row) {
  const marks = row.faults.map((fault) => {
    const mark = make("i", batch.checked && fault.level === "warning" ? "warned" : "flawed");
    const percent = (seconds) => `${(100 * seconds) / Math.max(row.duration_s, 1e-3)}%`;
    mark.style.left = `min(${percent(fault.start_s)}, 100% - 2px)`;
    mark.style.width = percent(fault.end_s - fault.start_s);
    mark.title = fault.message;
    return mark;
  });
  const length = `${row.duration_s.toFixed(1)} s at ${Math.round(row.fps)} fps`;
  return [make("div", "time", ...marks), make("small", "", length)];
}

function reasons(row) {
  const span = (fault) => `${fault.start_s.toFixed(1)}–${fault.end_s.toFixed(1)} s`;
  const lines = [
    ...(row.error ? [make("p", "", plain(row, row.error))] : []),
    ...row.faults.map((fault) => make("p", "", make("span", "when", span(fault)), fault.message)),
    ...row.warnings.map((message) => make("p", "", plain(row, message))),
  ];
  const faults = row.check_errors == null ? row.touches_missed : row.check_errors + row.check_warnings;
  const unlisted = Math.max(faults - row.faults.length, 0);
  if (lines.length <= REASONS_SHOWN + 1) return lines;
  const rest = lines.splice(REASONS_SHOWN);
  const label = make("summary", "", `${rest.length + unlisted} more`);
  if (unlisted) rest.push(make("small", "", `and ${unlisted} smaller`));
  return [...lines, make("details", "", label, ...rest)];
}

function tableRow(row) {
  const file = fileOf(row.motion);
  const name = make(row.output ? "a" : "span", "", file);
  if (row.output) {
    name.href = `./${row.output.split("/").map((part) => encodeURIComponent(part.toWellFormed())).join("/")}`;
    name.title = row.output;
  }
  const clip = row.clip && !file.replace(/^builtin:/, "").startsWith(row.clip) ? row.clip : null;
  const touches = row.touches ? `${row.touches - row.touches_missed} of ${row.touches}` : null;
  const cells = [
    [make("span", `pill ${row.status}`, row.status)],
    [name, clip && make("div", "", clip), make("small", "", row.motion.slice(0, -file.length))],
    [row.alike > 1 ? `${row.alike} characters` : characterLabels.get(row.character)],
    ...(row.output ? [[touches], timeline(row)] : []),
    reasons(row),
  ].map((children) => make("td", "", ...children));
  cells.at(-1).colSpan = row.output ? 1 : 3;
  return make("tr", "", ...cells);
}

/** A file that fails alike on several characters takes one line. */
function merged(rows) {
  const lines = new Map();
  for (const row of rows) {
    const key = row.output ? row : JSON.stringify([row.motion, row.clip, row.error]);
    lines.set(key, { ...row, alike: (lines.get(key)?.alike ?? 0) + 1 });
  }
  return [...lines.values()];
}

function showMore() {
  const rows = byId("rows");
  rows.append(...matching.slice(rows.children.length, rows.children.length + PAGE_ROWS).map(tableRow));
  const left = matching.length - rows.children.length;
  byId("more").hidden = left === 0;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  matching = results.filter(
    (row) =>
      (chosen.status === null || row.status === chosen.status) &&
      (chosen.character === null || row.character === chosen.character) &&
      (chosen.cause === null || row.causes.has(chosen.cause)) &&
      words.every((word) => row.text.includes(word)),
  );
  toggles.forEach((update) => update());
  const isAll = !words.length && Object.values(chosen).every((value) => value === null);
  byId("clear").hidden = isAll;
  const all = counted(results.length, "result");
  byId("shown").textContent = isAll ? all : `${matching.length.toLocaleString("en")} of ${all}`;
  matching = merged(matching);
  byId("rows").replaceChildren();
  showMore();
}

function showHeader() {
  const { failed, pending, flawed } = batch.counts;
  const written = results.filter((row) => row.output).length;
  const troubles = [[failed, "failed"], [pending, "still to do"], [flawed, "to look at"]]
    .filter(([count]) => count)
    .map(([count, words]) => `${count.toLocaleString("en")} ${words}`);
  byId("headline").textContent = [`${counted(written, "clip")} written`, ...troubles].join(", ");
  document.title = `${byId("headline").textContent} · jostle batch`;
  const options = Object.entries(batch.options).map(([key, value]) =>
    value === true ? key.replaceAll("_", " ") : `${key.replaceAll("_", " ")} ${value}`,
  );
  byId("facts").textContent = [
    `${counted(new Set(results.map((row) => row.motion)).size, "file")} onto ${counted(characters.length, "character")}`,
    batch.up_to_date && `${batch.up_to_date.toLocaleString("en")} already up to date`,
    batch.seconds < 120 ? `${batch.seconds.toFixed(1)} s` : `${Math.round(batch.seconds / 60)} min`,
    ...options,
    batch.checked ? "ranked by jostle check, on the skin" : "ranked by the solver's estimates; --check measures the skin",
  ].filter(Boolean).join(" · ");
  for (const [status, count] of Object.entries(batch.counts)) {
    if (!count && (status === "pending" || status === "skipped")) continue;
    const figure = make("b", "", count.toLocaleString("en"));
    const tile = toggle("status", status, status, figure, status, make("small", "", MEANINGS[status]));
    tile.disabled = !count;
    byId("statuses").append(tile);
  }
}

function showOverview() {
  for (const character of characters) {
    const rows = results.filter((row) => row.character === character && row.status !== "skipped");
    const count = (status) => rows.filter((row) => row.status === status).length;
    const parts = Object.keys(batch.counts).map((status) => [status, count(status)]);
    const share = `${Math.floor((100 * count("clean")) / Math.max(rows.length, 1))}% clean`;
    const label = make("span", "", characterLabels.get(character));
    byId("characters").append(toggle("character", character, "", label, bar(parts, rows.length), make("span", "", share)));
  }
  const tally = new Map();
  for (const [cause, tone] of results.flatMap((row) => [...row.causes])) {
    tally.set(cause, [tone, (tally.get(cause)?.[1] ?? 0) + 1]);
  }
  const commonest = [...tally].sort((a, b) => b[1][1] - a[1][1]).slice(0, 6);
  for (const [cause, part] of commonest) {
    const cells = [make("span", "", cause), bar([part], commonest[0][1][1]), make("span", "", counted(part[1], "result"))];
    byId("causes").append(Object.assign(toggle("cause", cause, "", ...cells), { title: cause }));
  }
  byId("causes").hidden = !commonest.length;
  const passed = byId("passed");
  passed.hidden = !batch.passed_over.length;
  passed.firstChild.textContent = `Passed over, as other kinds of file or folders of results: ${batch.passed_over.length}`;
  passed.append(...batch.passed_over.slice(0, 1000).map((name) => make("small", "", name)));
}

const characters = [...new Set(results.map((row) => row.character))].filter(Boolean).sort();
const areNamesakes = new Set(characters.map(fileOf)).size < characters.length;
const characterLabels = new Map(characters.map((path) => [path, areNamesakes ? path : fileOf(path)]));
for (const row of results) {
  row.causes = causesOf(row);
  const said = [row.error, ...row.warnings, ...row.faults.map((fault) => `${fault.rule} ${fault.message}`)];
  row.text = [row.motion, row.clip, row.character, ...said].join("\n").toLowerCase();
}
showHeader();
showOverview();
byId("search").oninput = filter;
byId("more").onclick = showMore;
byId("clear").onclick = () => {
  Object.assign(chosen, { status: null, character: null, cause: null });
  byId("search").value = "";
  filter();
};
filter();
