// Draws every panel into its cell of one canvas, and only when something has changed.
import { NeutralToneMapping, WebGLRenderer } from "three";
import { listenForGestures } from "./gestures.js";
import { partShot, View, wholeShot } from "./view.js";

const QUARTER = Math.PI / 2;
const LONGEST_STEP_S = 0.5; // a tab that was hidden goes on from where it was

export function makeStage(session, cells) {
  const { canvas } = cells;
  const renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
  Object.assign(renderer, { autoClear: false, toneMapping: NeutralToneMapping });
  renderer.shadowMap.enabled = true;
  renderer.localClippingEnabled = true;
  const view = new View();
  let requested = false;
  let lastTick = null;

  function redraw() {
    if (!requested) requestAnimationFrame(tick);
    requested = true;
  }

  function tick(now) {
    const seconds = Math.min((now - (lastTick ?? now)) / 1000, LONGEST_STEP_S);
    session.advance(seconds);
    view.advance(seconds);
    draw();
    requested = false;
    lastTick = session.playing || view.flying ? now : null;
    if (lastTick !== null) redraw();
  }

  function draw() {
    const frame = canvas.getBoundingClientRect();
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [frame.width, frame.height].map((side) => Math.floor(side * ratio));
    if (canvas.width !== width || canvas.height !== height) {
      renderer.setDrawingBufferSize(frame.width, frame.height, ratio);
    }
    renderer.setScissorTest(false);
    renderer.clear();
    renderer.setScissorTest(true);
    session.panels.forEach((panel, index) => {
      const box = cells.boxOf(index);
      if (!box.width || !box.height) return;
      const area = [box.left - frame.left, frame.bottom - box.bottom, box.width, box.height];
      renderer.setViewport(...area);
      renderer.setScissor(...area);
      view.aim(panel, index, box.width / box.height);
      for (const layer of panel.prepare(session, view.shot.azimuth, view.camera)) {
        view.camera.layers.set(layer);
        if (layer) renderer.clearDepth();
        renderer.render(panel.scene, view.camera);
      }
      cells.pin(index, view.camera, box);
    });
  }

  function arrange() {
    const { panels } = session;
    const tallest = Math.max(...panels.map(({ height }) => height));
    for (const panel of panels) {
      panel.place(session.shown.sizes ? tallest : panel.height, facingOf(panel, panels));
      panel.pose(session.time);
    }
  }

  const home = () => wholeShot(session.panels, session.exhibit);
  session.on("clips shown", arrange);
  session.on("clips", () => view.cutTo(home()));
  session.on("shown home", () => view.setFirstPerson(session.shown.eyes));
  session.on("home", () => view.flyTo(home()));
  session.on("selected", () => {
    const { panels, selected } = session;
    view.flyTo(selected ? partShot(panels, selected, view.shot.azimuth) : home());
  });
  session.on("clips time playback shown selected home", redraw);
  listenForGestures(canvas, view, { panelHeight: () => cells.boxOf(0).height, moved: redraw });
  canvas.addEventListener("dblclick", () => session.goHome());
  canvas.addEventListener("webglcontextrestored", redraw);
  new ResizeObserver(redraw).observe(canvas);
  return { view, isSettled: () => !requested };
}

/** Bodies that face nearly alike, and scenes that start alike, turn by one angle, to compare. */
function facingOf({ isScene, framing }, panels) {
  const alike = panels.filter((each) => each.isScene === isScene).map((each) => each.framing);
  if (isScene) {
    return alike.find((each) => Math.cos(each.firstFacing - framing.firstFacing) > 0.97).facing;
  }
  const front = nearest(alike[0].facing, QUARTER / 3);
  return front + nearest(framing.facing - front, QUARTER);
}

const nearest = (angle, step) => Math.round(angle / step) * step;
