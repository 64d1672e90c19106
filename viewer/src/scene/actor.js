// One panel's character in a three.js scene of its own.
import { Group, Scene, Vector3 } from "three";
import { notesOf } from "../notes.js";
import { LAYERS, makeProxy, makeSticks } from "./overlays.js";
import { applyClip, applyMorphs, makeBones, pathAt, restPose } from "./rig.js";
import { makeSkin } from "./skin.js";
import { makeStudio } from "./studio.js";
import { makeTints, setTints } from "./tints.js";

export class Actor {
  scene = new Scene();
  /** The file's space, turned to face the front, set on the floor and scaled to stage units. */
  root = new Group();
  /** The point that the camera follows, in stage units. */
  anchor = new Vector3();
  #tints = makeTints();
  #studio = makeStudio(this.scene);
  #sticks;
  #ghosts;

  static async of(panel) {
    const actor = new Actor();
    const { body } = panel;
    Object.assign(actor, panel, { bones: makeBones(body, actor.root) });
    const { solids, ghosts } = await makeSkin(body, actor.bones, actor.#tints);
    actor.solids = solids;
    actor.#ghosts = ghosts;
    actor.#sticks = makeSticks(body, actor.bones);
    actor.scene.add(actor.root, actor.#sticks.mesh, ...solids, ...ghosts);
    if (body.proxy) actor.scene.add(makeProxy(body.proxy, actor.bones));
    actor.setClip(panel.clips[panel.opening]);
    return actor;
  }

  setClip(clip) {
    this.clip = clip;
    this.notes = notesOf(this, clip);
    restPose(this.bones, this.body);
  }

  /** `metres` of the file become one stage unit, and its heading `facing` becomes +Z. */
  place(metres, facing) {
    this.root.scale.setScalar(1 / metres);
    this.root.rotation.y = -facing;
    this.root.position.y = -this.clip.floor / metres;
  }

  pose(time) {
    applyClip(this.bones, this.clip, time);
    this.body.meshes.forEach(({ morphs }, i) =>
      applyMorphs(this.solids[i], morphs, this.clip, time),
    );
    this.root.updateMatrixWorld(true);
    pathAt(this.clip, time, this.anchor).applyMatrix4(this.root.matrixWorld);
  }

  /** Where a named part is now, in stage units. */
  pointOf(part) {
    const { joint, at } = this.body.places[part];
    return new Vector3(...at).applyMatrix4(this.bones[joint].matrixWorld);
  }

  /** Get ready to be drawn. Returns the layers to draw, in order. */
  prepare(session, azimuth) {
    const showsThrough = setTints(this.#tints, session.notesNow(this));
    for (const ghost of this.#ghosts) ghost.visible = showsThrough;
    this.#studio.follow(this.anchor, azimuth);
    const layers = [0];
    if (session.shown.proxy && this.body.proxy) layers.push(LAYERS.proxy);
    if (session.shown.skeleton || !this.body.meshes.length) {
      this.#sticks.update();
      layers.push(LAYERS.skeleton);
    }
    return layers;
  }

  dispose() {
    this.scene.traverse((object) => {
      const { geometry, material, skeleton, shadow } = object;
      for (const held of [geometry, material, material?.map, skeleton, shadow]) held?.dispose();
    });
  }
}
