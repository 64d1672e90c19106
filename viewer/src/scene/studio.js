// Lights and floor. Lengths are in stage units, in which a body is 1 tall.
import {
  DirectionalLight,
  Group,
  HemisphereLight,
  Mesh,
  PlaneGeometry,
  ShaderMaterial,
  ShadowMaterial,
} from "three";

// The floor gives way to a prop that lies level with it.
const BENEATH = { depthWrite: false, polygonOffset: true, polygonOffsetFactor: 1 };

const GRID = {
  ...BENEATH,
  transparent: true,
  vertexShader: `
    varying vec2 world, local;
    void main() {
      local = uv * 2.0 - 1.0;
      world = (modelMatrix * vec4(position, 1.0)).xz;
      gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    }`,
  fragmentShader: `
    varying vec2 world, local;
    void main() {
      vec2 cell = world * 5.0;
      vec2 pixels = abs(fract(cell - 0.5) - 0.5) / fwidth(cell);
      float line = 1.0 - min(min(pixels.x, pixels.y), 1.0);
      float fade = 1.0 - smoothstep(0.1, 1.0, length(local));
      gl_FragColor = vec4(0.45, 0.48, 0.55, (0.07 + 0.26 * line) * fade);
    }`,
};

/** `follow` keeps the set around a point, lit from beside a camera at some azimuth.
 * `fit` makes it wide enough for what reaches so far from that point. */
export function makeStudio(scene) {
  const lamps = new Group();
  const lamp = (colour, intensity, ...position) => {
    const light = new DirectionalLight(colour, intensity);
    light.position.set(...position);
    lamps.add(light, light.target);
    return light;
  };
  const key = lamp("#fff4e6", 1.9, -1.5, 3.2, 2.4);
  lamp("#dfe8ff", 0.55, 3, 0.8, 1.5);
  lamp("#ffffff", 0.7, 1.5, 2, -3);
  key.castShadow = true;
  Object.assign(key.shadow, { radius: 3, bias: -0.0004 });

  const plane = new PlaneGeometry(3, 3).rotateX(-Math.PI / 2);
  const shadow = new Mesh(plane, new ShadowMaterial({ opacity: 0.2, ...BENEATH }));
  shadow.receiveShadow = true;
  const floor = new Group().add(new Mesh(plane, new ShaderMaterial(GRID)), shadow);
  scene.add(lamps, floor, new HemisphereLight("#f4f7ff", "#d6c8bb", 1.6));

  function follow(point, azimuth) {
    lamps.position.copy(point);
    lamps.rotation.y = azimuth;
    floor.position.set(point.x, 0, point.z);
  }

  function fit(reach) {
    const size = Math.max(1, reach + 0.45);
    const [left, right, top, bottom] = [-size, size, size + 0.3, 0.3 - size];
    Object.assign(key.shadow.camera, { left, right, top, bottom, near: 2 - size, far: 6 + size });
    key.shadow.mapSize.setScalar(size > 2.5 ? 2048 : 1024);
    key.shadow.normalBias = Math.max(0.008, (3 * size) / key.shadow.mapSize.x);
    key.shadow.camera.updateProjectionMatrix();
    floor.scale.set(size, 1, size);
  }
  return { follow, fit };
}
