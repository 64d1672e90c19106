// A rigid thing in a panel, such as a ball or a pitch.
import { Box3, Group, Mesh, Plane, Quaternion, Vector3 } from "three";
import { between } from "./rig.js";
import { materialOf, skinnedGeometry, textureOf } from "./skin.js";

const turn = new Quaternion();
const point = new Vector3();

export class Prop {
  group = new Group();
  #box = new Box3();
  /** A wall is not drawn where it is both in front of the first and above the second. */
  #planes = [new Plane(), new Plane(new Vector3(0, -1, 0))];

  static async of(packed, panel) {
    const prop = Object.assign(new Prop(), packed);
    const maps = await Promise.all(packed.images.map(textureOf));
    for (const mesh of packed.meshes) {
      const solid = new Mesh(skinnedGeometry(mesh), materialOf(mesh, maps[mesh.image] ?? null));
      if (prop.cut) {
        Object.assign(solid.material, { clippingPlanes: prop.#planes, clipIntersection: true });
      }
      prop.group.add(Object.assign(solid, { castShadow: prop.castsShadow, receiveShadow: true }));
    }
    if (packed.meshes.length) prop.#box.setFromObject(prop.group);
    else prop.#box.expandByPoint(new Vector3());
    panel.root.add(prop.group);
    return prop;
  }

  pose(time) {
    const { position, quaternion, scale } = this.group;
    const place = time * this.fps;
    for (const [target, track] of [
      [position, this.translations],
      [scale, this.scales],
    ]) {
      const [before, after, share] = between(place, track.length / 3);
      target.fromArray(track, 3 * before).lerp(point.fromArray(track, 3 * after), share);
    }
    const [before, after, share] = between(place, this.rotations.length / 4);
    quaternion.fromArray(this.rotations, 4 * before);
    quaternion.slerp(turn.fromArray(this.rotations, 4 * after), share);
    this.group.visible = scale.lengthSq() > 1e-10;
  }

  /** Open a wall for a camera, round the joints of a cast who are `height` stage units tall. */
  cutAway(camera, joints, height) {
    const [[ahead, above], [front, level]] = [this.cut, this.#planes];
    camera.getWorldDirection(front.normal);
    const depths = joints.map((at) => at.dot(front.normal)).sort((a, b) => a - b);
    front.constant = ahead * height - depths[depths.length >> 1];
    level.constant = Math.min(...joints.map(({ y }) => y)) + above * height;
  }

  /** The ball around it, in stage units, for a name to go over; null while it is hidden. */
  crown() {
    if (!this.group.visible) return null;
    const box = this.#box.clone().applyMatrix4(this.group.matrixWorld);
    const { x, y, z } = box.getSize(point);
    return { centre: box.getCenter(new Vector3()), radius: Math.max(x, y, z) / 2 };
  }
}
