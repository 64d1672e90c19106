// One panel: a character, or the cast of a scene, in a three.js scene of its own.
import { Group, Scene, Vector3 } from "three";
import { Actor } from "./actor.js";
import { pathAt } from "./rig.js";
import { makeStudio } from "./studio.js";

export class Panel {
  scene = new Scene();
  /** The file's space, turned to face the front, set on the floor and scaled to stage units. */
  root = new Group();
  /** The point that the camera follows, in stage units. */
  anchor = new Vector3();
  #studio = makeStudio(this.scene);
  #framing;

  static async of({ label, partners, framing, ...first }) {
    const panel = new Panel();
    panel.label = label;
    panel.#framing = framing;
    panel.scene.add(panel.root);
    panel.actors = await Promise.all([first, ...partners].map((each) => Actor.of(each, panel)));
    return panel;
  }

  get isScene() {
    return this.#framing !== null;
  }

  /** The path that the camera follows and the room that it needs, in the file's metres. */
  get framing() {
    return this.#framing ?? this.actors[0].clip;
  }

  get height() {
    return Math.max(...this.actors.map(({ body }) => body.height));
  }

  /** The first actor's clip holds what is said of the whole panel. */
  get figures() {
    return this.actors[0].clip.figures;
  }

  /** `metres` of the file become one stage unit, and its heading `facing` becomes +Z. */
  place(metres, facing) {
    this.root.scale.setScalar(1 / metres);
    this.root.rotation.y = -facing;
    this.root.position.y = -this.framing.floor / metres;
    this.#studio.fit(this.framing.reach / metres);
  }

  pose(time) {
    for (const actor of this.actors) actor.pose(time);
    this.root.updateMatrixWorld(true);
    pathAt(this.framing, time, this.anchor).applyMatrix4(this.root.matrixWorld);
  }

  /** Get ready to be drawn. Returns the layers to draw, in order. */
  prepare(session, azimuth) {
    this.#studio.follow(this.anchor, azimuth);
    return [...new Set(this.actors.flatMap((actor) => actor.prepare(session)))].sort();
  }

  dispose() {
    this.scene.traverse((object) => {
      const { geometry, material, skeleton, shadow } = object;
      for (const held of [geometry, material, material?.map, skeleton, shadow]) held?.dispose();
    });
  }
}
