// The skeleton and the proxy. They are on layers of their own, each drawn over what came before.
import {
  BufferAttribute,
  Color,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  OctahedronGeometry,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import { bound, skeletonOf, skinnedGeometry } from "./skin.js";

export const LAYERS = { proxy: 1, skeleton: 2 };

const UP = new Vector3(0, 1, 0);
const BONE = new Color("#ffb43a");
const OTHER_BONE = new Color("#9aa7bd");
const [from, along, size] = [new Vector3(), new Vector3(), new Vector3()];
const [turn, matrix] = [new Quaternion(), new Matrix4()];

/** One spike from each joint to each child. Call `update` after posing. */
export function makeSticks(body, bones) {
  const scaffold = new Set([-1]); // what lies above the hips only carries the body about
  for (let j = body.parents[body.roles.hips] ?? -1; j >= 0; j = body.parents[j]) scaffold.add(j);
  const ends = [...bones.keys()].filter((joint) => !scaffold.has(body.parents[joint]));
  const shape = new OctahedronGeometry(1).translate(0, 1, 0);
  const corners = shape.attributes.position;
  for (let i = 0; i < corners.count; i++)
    corners.setY(i, [0, 0.18, 1][Math.round(corners.getY(i))]);
  const mesh = new InstancedMesh(shaded(shape), flat(), ends.length);
  const roles = new Set(Object.values(body.roles));
  ends.forEach((joint, i) => {
    mesh.setColorAt(i, roles.size && !roles.has(body.parents[joint]) ? OTHER_BONE : BONE);
  });
  mesh.frustumCulled = false;
  mesh.layers.set(LAYERS.skeleton);

  function update() {
    ends.forEach((joint, i) => {
      from.setFromMatrixPosition(bones[body.parents[joint]].matrixWorld);
      const length = along.setFromMatrixPosition(bones[joint].matrixWorld).sub(from).length();
      const radius = Math.min(0.14 * length, 0.013);
      turn.setFromUnitVectors(UP, along.normalize());
      mesh.setMatrixAt(i, matrix.compose(from, turn, size.set(radius, length, radius)));
    });
    mesh.instanceMatrix.needsUpdate = true;
  }
  return { mesh, update };
}

/** The grids as a group to add to the scene. The probes go straight onto their bones. */
export function makeProxy(proxy, bones) {
  const skeleton = skeletonOf(proxy.grid, bones);
  const veil = { color: "#eef3ff", opacity: 0.55, polygonOffset: true, polygonOffsetFactor: 1 };
  const clear = { transparent: true, toneMapped: false };
  const cells = skinnedGeometry(proxy.grid);
  // Only meshes can be skinned, so each line is the wireframe of a triangle with no area.
  const { edges } = proxy;
  const slivers = Uint32Array.from({ length: 1.5 * edges.length }, (_, i) => {
    return edges[2 * Math.floor(i / 3) + Math.min(i % 3, 1)];
  });
  const wire = { color: "#3559c7", opacity: 0.45, wireframe: true, depthWrite: false };
  const layers = [
    bound(cells, new MeshBasicMaterial({ ...veil, colorWrite: false }), skeleton),
    bound(cells, new MeshBasicMaterial({ ...veil, ...clear }), skeleton),
    bound(
      skinnedGeometry(proxy.grid, slivers),
      new MeshBasicMaterial({ ...wire, ...clear }),
      skeleton,
    ),
  ];
  const ball = shaded(new SphereGeometry(1, 16, 12));
  const paint = flat({ color: "#a06bf0", opacity: 0.3, transparent: true, depthTest: false });
  const probes = proxy.probeJoints.map((joint, i) => {
    const probe = new Mesh(ball, paint);
    probe.position.fromArray(proxy.probes, 4 * i);
    probe.scale.setScalar(proxy.probes[4 * i + 3]);
    bones[joint].add(probe);
    return probe;
  });
  [...layers, ...probes].forEach((mesh, i) => {
    mesh.layers.set(LAYERS.proxy);
    mesh.renderOrder = Math.min(i, layers.length);
  });
  return new Group().add(...layers);
}

const flat = (options) =>
  new MeshBasicMaterial({ vertexColors: true, toneMapped: false, ...options });

/** Overlays have no lights, so their form is painted on. */
function shaded(geometry) {
  const { normal } = geometry.attributes;
  const greys = Float32Array.from({ length: 3 * normal.count }, (_, i) => {
    const vertex = Math.floor(i / 3);
    return (
      0.62 + 0.22 * normal.getX(vertex) + 0.14 * normal.getY(vertex) + 0.3 * normal.getZ(vertex)
    );
  });
  return geometry.setAttribute("color", new BufferAttribute(greys, 3));
}
