// A body's skinned meshes and their materials.
import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  GreaterDepth,
  Matrix4,
  MeshLambertMaterial,
  MeshStandardMaterial,
  RepeatWrapping,
  Skeleton,
  SkinnedMesh,
  SRGBColorSpace,
  Texture,
} from "three";
import { tinted } from "./tints.js";

export function skinnedGeometry(mesh, triangles = mesh.triangles) {
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(triangles, 1));
  const attributes = {
    position: [mesh.positions, 3],
    normal: [mesh.normals, 3],
    uv: [mesh.uvs, 2],
    color: [mesh.colours, 3],
    skinIndex: [mesh.bones, 4],
    skinWeight: [mesh.weights, 4],
    part: [mesh.parts, 1],
  };
  for (const [name, [values, size]] of Object.entries(attributes)) {
    if (values) geometry.setAttribute(name, new BufferAttribute(values, size));
  }
  if (!mesh.normals) geometry.computeVertexNormals();
  if (mesh.morphs?.length) {
    const none = new Float32Array(mesh.positions.length);
    const targets = (key) => mesh.morphs.map((morph) => new BufferAttribute(morph[key] ?? none, 3));
    geometry.morphAttributes = { position: targets("positions"), normal: targets("normals") };
    geometry.morphTargetsRelative = true;
  }
  return geometry;
}

export function skeletonOf(mesh, bones) {
  return new Skeleton(
    mesh.joints.map((joint) => bones[joint]),
    mesh.joints.map((_, bone) => new Matrix4().fromArray(mesh.inverseBinds, 16 * bone)),
  );
}

export function bound(geometry, material, skeleton) {
  const mesh = new SkinnedMesh(geometry, material);
  mesh.bind(skeleton, new Matrix4());
  mesh.frustumCulled = false;
  return mesh;
}

/** The visible meshes, and their ghosts, which show a tinted part where something hides it. */
export async function makeSkin(body, bones, tints) {
  const maps = await Promise.all(body.images.map(textureOf));
  const ghostly = new MeshLambertMaterial({
    transparent: true,
    depthFunc: GreaterDepth,
    depthWrite: false,
  });
  // Paler than its tint, so that it shows through clothes of any colour.
  const pale =
    "if (tint.a < 0.01) discard; diffuseColor = vec4(mix(tint.rgb, vec3(1), 0.4), tint.a);";
  tinted(ghostly, tints.hidden, pale);
  const solids = body.meshes.map((mesh) => {
    const material = materialOf(mesh, maps[mesh.image] ?? null);
    tinted(material, tints.seen, "diffuseColor.rgb = mix(diffuseColor.rgb, tint.rgb, tint.a);");
    const solid = bound(skinnedGeometry(mesh), material, skeletonOf(mesh, bones));
    return Object.assign(solid, { castShadow: true, receiveShadow: true });
  });
  const ghosts = solids.map(({ geometry, skeleton, morphTargetInfluences }) =>
    Object.assign(bound(geometry, ghostly, skeleton), { morphTargetInfluences }),
  );
  return { solids, ghosts };
}

export function materialOf(mesh, map) {
  const material = new MeshStandardMaterial({
    map,
    roughness: 0.72,
    side: DoubleSide,
    vertexColors: Boolean(mesh.colours),
    opacity: mesh.colour[3],
    alphaTest: mesh.cutoff ?? 0,
  });
  material.color.fromArray(mesh.colour);
  return material;
}

export async function textureOf(encoded) {
  const untouched = { premultiplyAlpha: "none", colorSpaceConversion: "none" };
  const bitmap = await createImageBitmap(new Blob([encoded]), untouched).catch(() => null);
  if (!bitmap) return null;
  return Object.assign(new Texture(bitmap), {
    flipY: false,
    colorSpace: SRGBColorSpace,
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    anisotropy: 4,
    needsUpdate: true,
  });
}
