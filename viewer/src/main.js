// Reads the data that page.py wrote, and puts the page together.
import { unpack } from "./blobs.js";
import { expose } from "./inspect.js";
import { followFeed } from "./live.js";
import { frameRoom, makePlay } from "./play.js";
import { Panel } from "./scene/panel.js";
import { makeStage } from "./scene/stage.js";
import { Session } from "./session.js";
import { makeCells } from "./ui/cells.js";
import { el } from "./ui/dom.js";
import { makeHeader } from "./ui/header.js";
import { listenForKeys, makeHelp } from "./ui/keys.js";
import { makeList } from "./ui/list.js";
import { makeTimeline } from "./ui/timeline.js";
import { makeLiveBar, makeTransport } from "./ui/transport.js";

async function start(data) {
  const session = new Session();
  const isLive = data.live !== null;
  const help = makeHelp(isLive, data.play);
  const header = makeHeader(data, (index) => open(index).catch(fail), help);
  const cells = makeCells(session);
  const stage = makeStage(session, cells);
  const play = data.play && makePlay(session, stage.view, cells, data.play, help);
  const deck =
    play?.bar ?? (isLive ? makeLiveBar(session) : [makeTransport(session), makeTimeline(session)]);
  document.body.append(
    header.element,
    el("main", {}, cells.element, makeList(session)),
    el("footer.deck", {}, deck),
    help,
  );
  let wanted;

  async function open(index) {
    wanted = index;
    header.mark(index);
    const exhibit = await unpack(data.exhibits[index], data.blobs);
    const panels = await Promise.all(exhibit.panels.map(Panel.of));
    if (wanted !== index) return;
    for (const panel of session.panels) panel.dispose();
    if (play) frameRoom(panels[0], data.play);
    session.open(exhibit, panels);
    session.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    document.body.dataset.exhibit = index;
  }

  await open(0);
  if (!play) listenForKeys(session, help);
  expose(session, stage, cells);
  if (isLive) await followFeed(session, data.live, play);
}

function fail(error) {
  console.error(error);
  const advice = "This page could not be drawn. It needs a current browser with WebGL 2 turned on.";
  document.body.replaceChildren(
    el("p.failure", { role: "alert" }, advice, el("code", {}, `${error}`)),
  );
}

start(JSON.parse(document.getElementById("data").textContent)).catch(fail);
