// One character in a panel: its bones, skin, overlays and notes.
import { Quaternion, Vector3 } from "three";
import { notesOf } from "../notes.js";
import { LAYERS, makeProxy, makeSticks } from "./overlays.js";
import { applyClip, applyMorphs, makeBones, restPose } from "./rig.js";
import { makeSkin } from "./skin.js";
import { makeTints, setTints } from "./tints.js";

export class Actor {
  #tints = makeTints();
  #sticks;
  #ghosts;

  static async of(packed, panel) {
    const actor = new Actor();
    const { body } = packed;
    Object.assign(actor, packed, { panel, bones: makeBones(body, panel.root) });
    const { solids, ghosts } = await makeSkin(body, actor.bones, actor.#tints);
    actor.solids = solids;
    actor.#ghosts = ghosts;
    actor.#sticks = makeSticks(body, actor.bones);
    panel.scene.add(actor.#sticks.mesh, ...solids, ...ghosts);
    if (body.proxy) panel.scene.add(makeProxy(body.proxy, actor.bones));
    actor.setClip(packed.clips[packed.opening]);
    return actor;
  }

  setClip(clip) {
    this.clip = clip;
    this.notes = notesOf(this, clip);
    restPose(this.bones, this.body);
  }

  pose(time) {
    if (this.eyes) this.bones[this.body.roles.head].scale.setScalar(1);
    applyClip(this.bones, this.clip, time);
    this.body.meshes.forEach(({ morphs }, i) =>
      applyMorphs(this.solids[i], morphs, this.clip, time),
    );
  }

  /** Where a named part is now, in stage units. */
  pointOf(part) {
    const { joint, at } = this.body.places[part];
    return new Vector3(...at).applyMatrix4(this.bones[joint].matrixWorld);
  }

  /** Where its body's joints are now, in stage units. */
  joints() {
    const roles = Object.values(this.body.roles).map((joint) => this.bones[joint]);
    const bones = roles.length ? roles : this.bones;
    return bones.map(({ matrixWorld }) => new Vector3().setFromMatrixPosition(matrixWorld));
  }

  /** The ball around its head, in stage units, for a name to go over. */
  crown() {
    const { roles, height } = this.body;
    const size = height * this.panel.root.scale.x;
    if (!("head" in roles)) return { centre: this.pointOf("torso"), radius: size };
    return { centre: this.pointOf("head"), radius: 0.17 * size };
  }

  /** Put a camera between its eyes. Its head is shrunk away, or it would be seen from inside. */
  lendEyes(camera) {
    const head = this.bones[this.body.roles.head];
    head.scale.setScalar(1);
    head.updateMatrixWorld();
    head.localToWorld(camera.position.fromArray(this.eyes.at));
    head.getWorldQuaternion(camera.quaternion).multiply(new Quaternion(...this.eyes.turn));
    head.scale.setScalar(1e-3);
    head.updateMatrixWorld();
  }

  /** Get ready to be drawn. Returns the layers that it is on. */
  prepare(session) {
    const showsThrough = setTints(this.#tints, session.notesNow(this));
    for (const ghost of this.#ghosts) ghost.visible = showsThrough;
    const layers = [0];
    if (session.shown.proxy && this.body.proxy) layers.push(LAYERS.proxy);
    this.#sticks.mesh.visible = session.shown.skeleton || !this.body.meshes.length;
    if (this.#sticks.mesh.visible) {
      this.#sticks.update();
      layers.push(LAYERS.skeleton);
    }
    return layers;
  }
}
