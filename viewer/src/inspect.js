// `window.jostle`: a read-only look at what is drawn, for tests and the browser's console.
import { Vector3 } from "three";

export function expose(session, stage, cells) {
  const inFile = (actor, point) => actor.panel.root.worldToLocal(point).toArray();
  window.jostle = {
    state: () => ({
      time: session.time,
      frame: session.frame,
      playing: session.playing,
      speed: session.speed,
      settled: stage.isSettled(),
      shot: structuredClone(stage.view.shot),
      /** Where the last panel was seen from, in its file's metres. */
      camera: session.panels.at(-1).root.worldToLocal(stage.view.camera.position.clone()).toArray(),
    }),

    /** World positions in the file's own metres, like `vertices`. */
    joints(panel, member = 0) {
      const actor = session.panels[panel].actors[member];
      return actor.bones.map((bone) => inFile(actor, bone.getWorldPosition(new Vector3())));
    },

    /** Where a point of the first panel's file is on the page, in pixels. */
    onPage(point) {
      const seen = session.panels[0].root.localToWorld(new Vector3(...point));
      const [{ x, y }, box] = [seen.project(stage.view.camera), cells.boxOf(0)];
      return [box.left + ((1 + x) * box.width) / 2, box.top + ((1 - y) * box.height) / 2];
    },

    /** How far each morph target is from its rest. */
    weights: (panel, member = 0) =>
      session.panels[panel].actors[member].solids.flatMap((s) => s.morphTargetInfluences ?? []),

    /** Where a prop is, or null while it is hidden. */
    prop(panel, name) {
      const { group } = session.panels[panel].props.find((each) => each.name === name);
      return group.visible ? group.position.toArray() : null;
    },

    vertices(panel, mesh, member = 0) {
      const actor = session.panels[panel].actors[member];
      const solid = actor.solids[mesh];
      const at = (_, i) => inFile(actor, solid.getVertexPosition(i, new Vector3()));
      return Array.from({ length: solid.geometry.attributes.position.count }, at);
    },
  };
}
