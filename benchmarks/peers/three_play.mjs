// Plays one file's clip on another's character in three.js. benchmarks/engines.py gives the job.
import fs from "node:fs";
import { AnimationClip, AnimationMixer, LoopOnce, REVISION, Texture, Vector3 }
  from "../../viewer/node_modules/three/build/three.module.js";
import { GLTFLoader } from "../../viewer/node_modules/three/examples/jsm/loaders/GLTFLoader.js";

const job = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
// Node cannot decode images.
const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
const load = (path) => loader.parseAsync(new Uint8Array(fs.readFileSync(path)).buffer, "");
const [character, library] = await Promise.all([load(job.character), load(job.animation)]);

const mixer = new AnimationMixer(character.scene);
const action = mixer.clipAction(AnimationClip.findByName(library.animations, job.clip));
action.setLoop(LoopOnce).play().clampWhenFinished = true;
const bones = new Map();
character.scene.traverse((node) => node.isBone && bones.set(node.userData.name, node));
const meshes = [];
character.scene.traverse((node) => node.morphTargetDictionary && meshes.push(node));
const [places, weights] = [[], []];
for (let frame = 0; frame < job.frames; frame++) {
  mixer.setTime(frame / job.fps);
  places.push(job.joints.map((name) => bones.get(name).getWorldPosition(new Vector3()).toArray()));
  weights.push(meshes.map((mesh) => [...mesh.morphTargetInfluences]));
}
fs.writeFileSync(job.answer, JSON.stringify({ version: `r${REVISION}`, places, weights }));
