// A skeleton as three.js bones, and a clip's pose at any time.
import { Bone, MathUtils, Quaternion, Vector3 } from "three";

const turn = new Quaternion();
const point = new Vector3();

export function makeBones(body, root) {
  const bones = body.parents.map(() => new Bone());
  body.parents.forEach((parent, joint) => (bones[parent] ?? root).add(bones[joint]));
  return bones;
}

export function restPose(bones, body) {
  bones.forEach((bone, joint) => {
    bone.position.fromArray(body.translations, 3 * joint);
    bone.quaternion.fromArray(body.rotations, 4 * joint);
  });
}

/** The keys on either side of a fractional place, and the share of the second. Ends hold. */
export function between(place, count) {
  const held = Math.min(Math.max(place, 0), count - 1);
  const before = Math.floor(held);
  return [before, Math.min(before + 1, count - 1), held - before];
}

export function applyClip(bones, clip, time) {
  const [before, after, share] = between(time * clip.fps, clip.frames);
  clip.rotated.forEach((joint, slot) => {
    const key = (frame) => 4 * (frame * clip.rotated.length + slot);
    turn.fromArray(clip.rotations, key(after)).normalize();
    bones[joint].quaternion.fromArray(clip.rotations, key(before)).normalize().slerp(turn, share);
  });
  clip.moved.forEach((joint, slot) => {
    const key = (frame) => 3 * (frame * clip.moved.length + slot);
    point.fromArray(clip.translations, key(after));
    bones[joint].position.fromArray(clip.translations, key(before)).lerp(point, share);
  });
}

/** A mesh already holds its morph targets' rest weights, so only the difference is added. */
export function applyMorphs(solid, morphs, clip, time) {
  const [before, after, share] = between(time * clip.fps, clip.frames);
  morphs.forEach(({ key, rest }, target) => {
    const slot = clip.morphed.indexOf(key);
    const weight = (frame) => (slot < 0 ? rest : clip.weights[frame * clip.morphed.length + slot]);
    solid.morphTargetInfluences[target] =
      MathUtils.lerp(weight(before), weight(after), share) - rest;
  });
}

/** Where the smoothed path of the body's travel is, in the file's own space. */
export function pathAt(clip, time, target) {
  const count = clip.path.length / 3;
  const done = (time * clip.fps) / Math.max(clip.frames - 1, 1);
  const [before, after, share] = between(done * (count - 1), count);
  return target.fromArray(clip.path, 3 * before).lerp(point.fromArray(clip.path, 3 * after), share);
}
