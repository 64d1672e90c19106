// A live page asks its server for the latest poses, and makes each its actor's one-frame clip.
const EVERY_MS = 14; // under a 60 Hz frame, so that none is missed
const RETRY_MS = 1000;
const FOLLOW_S = 0.6; // how slowly the camera goes after the hips

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const nextDraw = () => new Promise(requestAnimationFrame);

/** Runs for ever. It asks only as fast as it draws, and so not at all while the tab is hidden. */
export async function followFeed(session, cast, play) {
  let last = -Infinity;
  for (;;) {
    const now = performance.now();
    const feed = await fetch("feed", play?.request())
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
    feed.actors.forEach((latest, index) => show(session.actors[index], latest));
    const middles = play ? [play.middle(feed.actors)] : feed.actors.map(({ hips }) => hips);
    middles.forEach((middle, index) => follow(session.panels[index].framing, middle, share));
    session.live = feed;
    session.seek(0);
    session.tell("live");
    await Promise.all([nextDraw(), pause(now + EVERY_MS - performance.now())]);
  }
}

function show(actor, { rotations, translations, weights, figures = [], chips, eyes }) {
  const joints = actor.bones.map((_, joint) => joint);
  const pose = { rotated: joints, moved: joints, rotations, translations, weights };
  Object.assign(actor.clip, pose, { figures });
  Object.assign(actor, { chips, eyes });
}

function follow(framing, [x, , z], share) {
  const [fromX, , fromZ] = framing.path;
  framing.path = [fromX + share * (x - fromX), 0, fromZ + share * (z - fromZ)];
}
