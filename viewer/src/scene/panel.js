// One panel: a character, or the cast and props of a scene, in a three.js scene of its own.
import { Group, Scene, Vector3 } from "three";
import { Actor } from "./actor.js";
import { Prop } from "./prop.js";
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

  static async of({ label, partners, framing, props = [], stories = [], captions = [], ...first }) {
    const panel = Object.assign(new Panel(), { label, stories, captions });
    panel.#framing = framing;
    panel.scene.add(panel.root);
    const cast = first.body ? [first, ...partners] : [];
    panel.actors = await Promise.all(cast.map((each) => Actor.of(each, panel)));
    panel.props = await Promise.all(props.map((each) => Prop.of(each, panel)));
    return panel;
  }

  get isScene() {
    return this.#framing !== null;
  }

  /** The path that the camera follows and the room that it needs, in the file's metres. */
  get framing() {
    return this.#framing ?? this.actors[0].clip;
  }

  /** Those who get a name over them: in play or with a story the cast, and any prop with one. */
  get named() {
    if (this.actors[0]?.chips) return this.actors;
    const names = this.stories.map(({ name }) => name);
    return names.length ? [...this.actors, ...this.props.filter((p) => names.includes(p.name))] : [];
  }

  get height() {
    return this.#framing?.height ?? Math.max(...this.actors.map(({ body }) => body.height));
  }

  /** The first actor's clip holds what is said of the whole panel. */
  get figures() {
    return this.actors[0]?.clip.figures ?? [];
  }

  /** `metres` of the file become one stage unit, and its heading `facing` becomes +Z. */
  place(metres, facing) {
    this.root.scale.setScalar(1 / metres);
    this.root.rotation.y = -facing;
    this.root.position.y = -this.framing.floor / metres;
    this.#studio.fit(((this.props.length ? 1.5 : 1) * this.framing.reach) / metres);
  }

  pose(time) {
    for (const each of [...this.actors, ...this.props]) each.pose(time);
    this.root.updateMatrixWorld(true);
    pathAt(this.framing, time, this.anchor).applyMatrix4(this.root.matrixWorld);
  }

  /** Get ready to be drawn. Returns the layers to draw, in order. */
  prepare(session, azimuth, camera) {
    this.#studio.follow(this.anchor, azimuth);
    for (const wall of this.props.filter(({ cut }) => cut)) {
      const joints = this.actors.flatMap((actor) => actor.joints());
      wall.cutAway(camera, joints, this.height * this.root.scale.y);
    }
    return [...new Set([0, ...this.actors.flatMap((actor) => actor.prepare(session))])].sort();
  }

  dispose() {
    this.scene.traverse((object) => {
      const { geometry, material, skeleton, shadow } = object;
      for (const held of [geometry, material, material?.map, skeleton, shadow]) held?.dispose();
    });
  }
}
