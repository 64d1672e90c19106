// Colour laid over body parts, to show where a finding or a missed touch is.
import { Color, Vector4 } from "three";

const PARTS = 15; // the body's 14, and one for skin that belongs to none
const TONES = { warn: new Color("#f0a020"), bad: new Color("#f0343c") };

/** Uniforms with a colour and a strength for each part: where it is seen, and where hidden. */
export function makeTints() {
  const blank = () => ({ value: Array.from({ length: PARTS }, () => new Vector4(0, 0, 0, 0)) });
  return { seen: blank(), hidden: blank() };
}

/** The first note on a part wins. Returns whether any part is to show through the body. */
export function setTints(tints, notes) {
  for (const tint of [...tints.seen.value, ...tints.hidden.value]) tint.w = 0;
  for (const note of [...notes].reverse()) {
    const { part } = note.actor.body.places[note.part];
    if (part === null || !TONES[note.tone]) continue;
    const { r, g, b } = TONES[note.tone];
    tints.seen.value[part].set(r, g, b, 0.6);
    if (note.kind === "findings") tints.hidden.value[part].set(r, g, b, 0.6);
  }
  return tints.hidden.value.some((tint) => tint.w > 0);
}

/** Give a material `tint`, and a statement that uses it on `diffuseColor`. */
export function tinted(material, uniform, statement) {
  material.customProgramCacheKey = () => statement;
  material.onBeforeCompile = (shader) => {
    shader.uniforms.tints = uniform;
    shader.vertexShader = shader.vertexShader.replace(
      "void main() {",
      `attribute float part; uniform vec4 tints[${PARTS}]; varying vec4 vTint;
      void main() { vTint = tints[int(part)]; vTint.rgb *= vTint.a;`,
    );
    shader.fragmentShader = shader.fragmentShader
      .replace("void main() {", "varying vec4 vTint;\nvoid main() {")
      .replace(
        "#include <color_fragment>",
        `#include <color_fragment>
        vec4 tint = clamp(vec4(vTint.rgb / max(vTint.a, 1e-4), vTint.a), 0.0, 1.0);
        ${statement}`,
      );
  };
}
