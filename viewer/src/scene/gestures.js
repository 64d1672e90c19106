// Mouse, pen and touch on the stage: drag orbits, a second button or finger pans, and
// the wheel or a pinch zooms.

const RADIANS_A_PIXEL = 0.008;

export function listenForGestures(surface, view, { panelHeight, moved }) {
  const pointers = new Map();

  surface.addEventListener("pointerdown", (event) => {
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  surface.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("contextmenu", (event) => event.preventDefault());

  surface.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) view.zoom(gap(last, other) / gap(event, other));
    if (other || event.shiftKey || event.buttons > 1) {
      const pixels = panelHeight() * pointers.size;
      view.pan(across / pixels, down / pixels);
    } else {
      view.orbit(across * RADIANS_A_PIXEL, down * RADIANS_A_PIXEL);
    }
    moved();
  });

  const onWheel = (event) => {
    event.preventDefault();
    view.zoom(wheelFactor(event));
    moved();
  };
  surface.addEventListener("wheel", onWheel, { passive: false });
}

/** Above 1 for a wheel turned towards the user. A touchpad's pinch comes with Control held. */
export function wheelFactor({ deltaY, deltaMode, ctrlKey }) {
  const pixels = deltaY * (deltaMode ? 30 : ctrlKey ? 6 : 1);
  return Math.exp(Math.min(Math.max(pixels, -200), 200) * 0.0015);
}

const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
