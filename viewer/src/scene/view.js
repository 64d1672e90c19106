// The one camera that all panels share: its orbit, its framing, and its flights.
import { Euler, MathUtils, PerspectiveCamera, Quaternion, Vector3 } from "three";

const FIELD_DEG = 26;
const OWN_FIELD_DEG = 100;
const OWN_LOOK_DOWN = 0.6; // or the body is seldom in view
const NECK = 0.07; // from the eyes down to it, in stage units
const FLIGHT_S = 0.55;
const ELEVATION = 0.14;
const WIDEST = 2; // width over height, of a panel in which width is what limits a shot
const { clamp, degToRad, euclideanModulo, lerp, smootherstep } = MathUtils;

export class View {
  camera = new PerspectiveCamera(FIELD_DEG);
  /** `tall` and `wide` are half the extent in view; `aims` are offsets from each panel's anchor. */
  shot = { azimuth: 0, elevation: ELEVATION, tall: 1, wide: 1, aims: [] };
  /** In the first person: how far the user has turned the view from where the head looks. */
  glance = null;
  #flight = null;

  get flying() {
    return this.#flight !== null;
  }

  /** Point the camera into one panel, which has this shape. */
  aim(panel, index, aspect) {
    const { camera, shot } = this;
    if (this.glance && panel.actors[0]?.eyes) return this.#lookFrom(panel.actors[0], aspect);
    const distance = this.#halfHeight(aspect) / Math.tan(degToRad(FIELD_DEG / 2));
    const target = shot.aims[index].clone().add(panel.anchor);
    camera.position.setFromSphericalCoords(distance, Math.PI / 2 - shot.elevation, shot.azimuth);
    camera.position.add(target);
    camera.lookAt(target);
    this.#focus({ aspect, fov: FIELD_DEG, near: distance / 20, far: 2 * distance + 20 });
  }

  setFirstPerson(isOn) {
    this.glance = isOn ? { across: 0, down: OWN_LOOK_DOWN } : null;
  }

  #lookFrom(actor, aspect) {
    actor.lendEyes(this.camera);
    // It turns about a neck, so that looking down shows the feet and not the collar.
    this.camera.translateY(-NECK).translateZ(NECK / 2);
    this.camera.rotateY(this.glance.across).rotateX(-this.glance.down);
    this.camera.translateY(NECK).translateZ(-NECK / 2);
    this.#focus({ aspect, fov: OWN_FIELD_DEG, near: 0.005, far: 30 });
  }

  #focus(lens) {
    Object.assign(this.camera, lens).updateProjectionMatrix();
    this.camera.updateMatrixWorld();
  }

  #halfHeight(aspect) {
    return Math.max(this.shot.tall, this.shot.wide / aspect);
  }

  orbit(across, down) {
    if (this.glance) {
      this.glance.across = clamp(this.glance.across - across, -1.6, 1.6);
      this.glance.down = clamp(this.glance.down + down, -1.4, 1.4);
      return;
    }
    this.#flight = null;
    this.shot.azimuth -= across;
    this.shot.elevation = clamp(this.shot.elevation + down, -1.2, 1.5);
  }

  zoom(factor) {
    this.#flight = null;
    const { tall } = this.shot;
    const allowed = clamp(tall * factor, 0.03, Math.max(8, tall)) / tall;
    this.shot.tall *= allowed;
    this.shot.wide *= allowed;
  }

  /** Slide the picture by shares of a panel's height. */
  pan(across, down) {
    this.#flight = null;
    const shift = new Vector3(-across, down, 0).applyQuaternion(this.camera.quaternion);
    shift.multiplyScalar(2 * this.#halfHeight(this.camera.aspect));
    for (const aim of this.shot.aims) aim.add(shift);
  }

  cutTo(shot) {
    this.#flight = null;
    this.shot = shot;
  }

  flyTo(shot) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return this.cutTo(shot);
    const from = this.shot;
    const turn = euclideanModulo(shot.azimuth - from.azimuth + Math.PI, 2 * Math.PI) - Math.PI;
    this.#flight = { from, to: { ...shot, azimuth: from.azimuth + turn }, done: 0 };
  }

  advance(seconds) {
    if (!this.#flight) return;
    const { from, to } = this.#flight;
    const share = smootherstep((this.#flight.done += seconds / FLIGHT_S), 0, 1);
    this.shot = { aims: from.aims.map((aim, i) => aim.clone().lerp(to.aims[i], share)) };
    for (const key of ["azimuth", "elevation", "tall", "wide"]) {
      this.shot[key] = lerp(from[key], to[key], share);
    }
    if (share === 1) this.#flight = null;
  }
}

/** The shot that holds every panel's whole clip, or the upper bodies. */
export function wholeShot(panels, { angle, closeUp }) {
  if (panels.some(({ framing }) => framing.hull)) return setShot(panels, degToRad(angle));
  const most = (key) => Math.max(...panels.map((each) => each.framing[key] * each.root.scale.x));
  const top = Math.max(most("top"), 0.3);
  const bottom = closeUp ? 0.38 * top : -0.12 * most("reach") - 0.02;
  // In a scene someone may be nearer than the middle, and so look taller.
  const hasScene = panels.some((panel) => panel.isScene);
  return {
    azimuth: degToRad(angle),
    elevation: ELEVATION,
    tall: (hasScene ? 0.66 : 0.59) * (top - bottom),
    wide: closeUp && !hasScene ? 0.21 : Math.max(most("reach") + 0.08, 0.22),
    aims: panels.map(() => new Vector3(0, 0.52 * top + 0.48 * bottom, 0)),
  };
}

/** For scenes with props or a shot of their own: as close as keeps each one's hull in view. */
function setShot(panels, azimuth) {
  const elevation = degToRad(Math.min(panels.find((p) => p.framing.hull).framing.elevation, 86));
  const turn = new Quaternion().setFromEuler(new Euler(-elevation, azimuth, 0, "YXZ"));
  const slope = Math.tan(degToRad(FIELD_DEG / 2));
  const fits = panels.map((panel) => {
    const seen = hullOf(panel).map((point) => point.applyQuaternion(turn.clone().invert()));
    // What is nearer needs more room, by the slope of the picture's edge.
    const range = (axis, spread) => {
      const high = Math.max(...seen.map((point) => point[axis] + spread * point.z));
      const low = Math.min(...seen.map((point) => point[axis] - spread * point.z));
      return [(high + low) / 2, (high - low) / 2];
    };
    const [[x, wide], [y, tall]] = [range("x", WIDEST * slope), range("y", slope)];
    const above = tall * (panel.captions.length ? 0.2 : 0.08); // for the label and the captions
    return { wide, tall: tall + above, aim: new Vector3(x, y + above, 0).applyQuaternion(turn) };
  });
  const most = (key) => 1.08 * Math.max(0.05, ...fits.map((fit) => fit[key]));
  const aims = fits.map(({ aim }) => aim);
  return { azimuth, elevation, tall: most("tall"), wide: most("wide"), aims };
}

/** What must be in view, in stage units around the panel's anchor. */
function hullOf({ framing: { hull, reach, top }, root }) {
  const flat = hull ?? [-reach, 0, -reach, reach, top, reach, -reach, top, reach, reach, 0, -reach];
  return Array.from({ length: flat.length / 3 }, (_, i) =>
    new Vector3().fromArray(flat, 3 * i).applyQuaternion(root.quaternion).multiply(root.scale),
  );
}

/** A close shot of the same part in every panel, turned so that no trunk hides it. */
export function partShot(panels, note, azimuth) {
  const { actor, part } = note;
  const outward = actor.pointOf(part).sub(actor.pointOf("torso")).setY(0);
  const toCamera = new Vector3(Math.sin(azimuth), 0, Math.cos(azimuth)).multiplyScalar(0.7);
  if (outward.length() > 0.04) toCamera.add(outward.normalize());
  // A limb that reaches for a partner points at what would hide it, so keep square to the two.
  const away = (other) => other.pointOf("torso").distanceTo(actor.pointOf(part));
  const others = actor.panel.actors.filter((other) => other !== actor);
  const [partner] = others.sort((a, b) => away(a) - away(b));
  if (partner) {
    const line = partner.pointOf("torso").sub(actor.pointOf("torso")).setY(0).normalize();
    toCamera.addScaledVector(line, -toCamera.dot(line));
  }
  const member = actor.panel.actors.indexOf(actor);
  return {
    azimuth: Math.atan2(toCamera.x, toCamera.z),
    elevation: 0.2,
    tall: 0.26,
    wide: 0.2,
    aims: panels.map(({ actors, anchor }) =>
      actors.length ? (actors[member] ?? actors[0]).pointOf(part).sub(anchor) : new Vector3(),
    ),
  };
}
