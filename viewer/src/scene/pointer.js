// Who or what is under the pointer on a page that is played, and the rings that mark it.
import { Mesh, MeshBasicMaterial, Plane, Raycaster, RingGeometry, Vector2, Vector3 } from "three";

const UP = new Vector3(0, 1, 0);
const NEAR = 0.14; // to a joint, in body heights
const FURTHEST = 12; // from the camera's aim, in the same
const FADE_MS = 900;

export function makePointer(session, view, cells, player) {
  const rings = { player: ring("#3559c7"), other: ring("#cf2f3a"), floor: ring("#3559c7") };
  let [hover, clickedAt] = [null, -Infinity];

  function rayOf({ clientX, clientY }) {
    const { left, top, width, height } = cells.boxOf(0);
    const at = new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    const caster = new Raycaster();
    caster.setFromCamera(at, view.camera);
    return caster.ray;
  }

  /** The name over a head counts as part of the body. */
  function actorOn(ray) {
    const missOf = (actor) => {
      const { centre, radius } = actor.crown();
      const points = [...actor.joints(), centre.addScaledVector(UP, radius)];
      return Math.min(...points.map((point) => ray.distanceToPoint(point)));
    };
    const others = session.actors.filter(({ name }) => name !== player);
    const misses = others.map(missOf);
    const least = Math.min(...misses);
    return least < NEAR ? others[misses.indexOf(least)] : null;
  }

  function under(mark, actor) {
    mark.visible = Boolean(actor);
    if (actor) mark.position.copy(actor.pointOf("torso")).setY(0);
  }

  cells.canvas.addEventListener("pointermove", (e) => (hover = e.pointerType === "touch" ? null : e));
  cells.canvas.addEventListener("pointerleave", () => (hover = null));
  session.on("exhibit", () => session.panels[0].scene.add(...Object.values(rings)));
  session.on("live", () => {
    const other = hover && actorOn(rayOf(hover));
    cells.canvas.style.cursor = other ? "pointer" : "default";
    under(rings.other, other);
    under(
      rings.player,
      session.actors.find(({ name }) => name === player),
    );
    const left = 1 - (performance.now() - clickedAt) / FADE_MS;
    rings.floor.visible = left > 0;
    rings.floor.scale.setScalar(0.6 * Math.max(left, 0.01));
  });

  /** A name, (x, z) on the floor in the file's metres, or null for the sky. */
  function click(event) {
    const [ray, [panel]] = [rayOf(event), session.panels];
    if (!panel) return null;
    const actor = actorOn(ray);
    if (actor) return actor.name;
    const point = ray.intersectPlane(new Plane(UP), new Vector3());
    if (!point) return null;
    rings.floor.position.copy(point.sub(panel.anchor).clampLength(0, FURTHEST).add(panel.anchor));
    clickedAt = performance.now();
    const { x, z } = panel.root.worldToLocal(point);
    return [x, z];
  }
  return { click };
}

function ring(color) {
  const shape = new RingGeometry(0.19, 0.21, 48).rotateX(-Math.PI / 2).translate(0, 0.003, 0);
  const paint = new MeshBasicMaterial({ color, transparent: true, opacity: 0.7 });
  return Object.assign(new Mesh(shape, paint), { visible: false });
}
