// A live page asks its server for the latest poses, and makes each its panel's one-frame clip.
const EVERY_MS = 1000 / 60;
const RETRY_MS = 1000;
const FOLLOW_S = 0.6; // how slowly the camera goes after the hips

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const nextDraw = () => new Promise(requestAnimationFrame);

/** Runs for ever. It asks only as fast as it draws, and so not at all while the tab is hidden. */
export async function followFeed(session, cast) {
  let last = -Infinity;
  for (;;) {
    const now = performance.now();
    const feed = await fetch("feed")
      .then((response) => response.json())
      .catch(() => null);
    if (feed === null) {
      session.live = { state: "stopped", line: "jostle is no longer running" };
      session.tell("live");
      await pause(RETRY_MS);
      continue;
    }
    if (feed.cast !== cast) return location.reload();
    const share = 1 - Math.exp((last - now) / 1000 / FOLLOW_S);
    last = now;
    feed.panels.forEach((latest, index) => show(session.panels[index].actors[0], latest, share));
    session.live = feed;
    session.seek(0);
    session.tell("live");
    await Promise.all([nextDraw(), pause(now + EVERY_MS - performance.now())]);
  }
}

function show({ clip, bones }, { rotations, translations, hips, figures }, share) {
  const joints = bones.map((_, joint) => joint);
  const path = [0, 1, 2].map((k) => (k === 1 ? 0 : clip.path[k] + share * (hips[k] - clip.path[k])));
  Object.assign(clip, { rotated: joints, moved: joints, rotations, translations, path, figures });
}
