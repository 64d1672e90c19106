// The researcher's page: who is taking part, previews and downloads.
import { el } from "../ui/dom.js";
import { marksOf } from "./frame.js";
import { ask, home, Refusal, sleep } from "./http.js";
import { card } from "./reading.js";

const REFRESH_MS = 5000;
const STANDINGS = { complete: "Complete", active: "Active", idle: "Idle", failed: "Failed checks" };

const marks = el("span.marks");
const display = el("main");
const notice = el(".notice", { role: "status" });
document.body.append(
  el("header", {}, el("span.title", {}, document.title), marks),
  display,
  notice,
);

// The token comes after the #, which is sent to no server, and is taken off the screen at once.
const stored = `jostle token ${home}`;
let bearer = location.hash.slice(1) || sessionStorage.getItem(stored);
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());

function askToken(wasWrong) {
  return new Promise((resolve) => {
    const input = el("input", {
      type: "password",
      autocomplete: "current-password",
      required: "",
      pattern: "\\s*[\\w\\-]+\\s*",
    });
    const onsubmit = (event) => (event.preventDefault(), resolve(input.value.trim()));
    const form = el(
      "form",
      { onsubmit },
      el("label.field", {}, "Token, from data/token.txt in the study's folder", input),
      wasWrong && el("p.problem", {}, "That is not this study's token."),
      el(".actions", {}, el("button.primary", {}, "Open")),
    );
    card(display, "For the researcher", form);
    input.focus();
  });
}

function table(headings, rows) {
  const line = (tag, cells) => el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
  const body = el("tbody", {}, ...rows.map((cells) => line("td", cells)));
  return el(".table", {}, el("table", {}, el("thead", {}, line("th", headings)), body));
}

const named = (levels) =>
  Object.entries(levels)
    .map((pair) => pair.join(": "))
    .join(", ");

function summary({ groups, wanted, idle_minutes: idle, participants, revised }) {
  const tiles = Object.entries(STANDINGS).map(([standing, words]) => {
    const count = groups.reduce((sum, group) => sum + (group.counts[standing] ?? 0), 0);
    const figure = standing === "complete" && wanted !== null ? `${count} of ${wanted}` : count;
    return el(".tile", {}, el("strong", {}, `${figure}`), words);
  });
  const byGroup = groups.map(({ levels, counts }) => [
    named(levels),
    ...Object.keys(STANDINGS).map((standing) => `${counts[standing] ?? 0}`),
  ]);
  const rule = `The slot of anyone who fails the checks, or is idle for ${idle} minutes, is refilled.`;
  return [
    el(".tiles", {}, tiles),
    el("p.soft", {}, rule),
    revised && el("p", {}, revised),
    groups.length > 1 && el("h2", {}, "Groups"),
    groups.length > 1 && table(["Group", ...Object.values(STANDINGS)], byGroup),
    el("h2", {}, "Participants"),
    participants.length ? people(participants) : el("p.soft", {}, "Nobody has joined yet."),
  ].filter(Boolean);
}

function people(participants) {
  const when = { dateStyle: "medium", timeStyle: "short" };
  const columns = {
    Name: (each) => each.name,
    ID: (each) => each.id,
    Group: (each) => named(each.group),
    Slot: (each) => `${each.slot}`,
    Standing: (each) => el(`span.standing.${each.standing}`, {}, STANDINGS[each.standing]),
    Steps: (each) => `${each.done} of ${each.steps}`,
    "Checks failed": (each) => `${each.attention_failed}`,
    "Frames dropped": ({ dropped_share: share }) =>
      share !== null && `${(100 * share).toFixed(1)}%`,
    Minutes: (each) => ((each.seen - each.started) / 60).toFixed(1),
    Started: (each) => new Date(each.started * 1000).toLocaleString([], when),
  };
  const used = Object.entries(columns).filter(([, cell]) => participants.some(cell));
  const rows = [...participants].reverse().map((each) => used.map(([, cell]) => cell(each)));
  const headings = used.map(([heading]) => heading);
  return table(headings, rows);
}

function tools({ preview, draft, simulated }) {
  const download = (name) => async () => {
    try {
      const href = URL.createObjectURL(
        await ask(`api/export?table=${name}`, { bearer, blob: true }),
      );
      const parts = [simulated && "simulated", draft && "draft", name].filter(Boolean);
      el("a", { href, download: `${parts.join("-")}.csv` }).click();
    } catch {
      notice.textContent = "The download failed. Is the server running?";
    }
  };
  const link = el("a.button", { target: "_blank" }, "Preview");
  const point = () => (link.href = `${home}?preview=${preview}&slot=${slot.value}&new`);
  const slot = el("input", { type: "number", min: 0, max: 9999, value: 0, oninput: point });
  point();
  return el(
    ".tools",
    {},
    el("button", { onclick: download("answers") }, "Download answers"),
    el("button", { onclick: download("participants") }, "Download participants"),
    el("label", {}, "Slot", slot),
    link,
  );
}

async function watch() {
  const live = el("");
  let last;
  for (let isWrong = false; ;) {
    bearer ||= await askToken(isWrong);
    try {
      const progress = await ask("api/progress", { bearer });
      sessionStorage.setItem(stored, bearer);
      if (!live.isConnected) {
        marks.replaceChildren(...marksOf(progress));
        display.replaceChildren(el("section.board", {}, tools(progress), live));
      }
      // Redrawing drops a selection, such as of an ID that is being copied.
      if (JSON.stringify(progress) !== last) live.replaceChildren(...summary(progress));
      [last, notice.textContent] = [JSON.stringify(progress), ""];
    } catch (error) {
      if (error instanceof Refusal) {
        [bearer, isWrong] = [null, true];
        continue;
      }
      notice.textContent = "The server is not answering.";
    }
    await sleep(REFRESH_MS);
  }
}

watch();
