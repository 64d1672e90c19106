// What never moves: the boards, the grass, its lines and the goals.
import { COLOURS, TURN, WHITE, line, oval, stroke } from "./pen.js";

const CHALK = "#ffffffb0";
const STRIPES = 12;
const MESH_M = 0.3;

export function drawGround(pen, pitch) {
  const [end, side, post] = [pitch.length_m / 2, pitch.width_m / 2, pitch.goal_width_m / 2];
  const boards = new Path2D();
  boards.roundRect(-end, -side, 2 * end, 2 * side, pitch.corner_radius_m);
  for (const [colour, width] of [
    ["#27364f", 0.9],
    ["#e9eef5", 0.36],
  ]) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.stroke(boards);
  }

  pen.save();
  pen.fillStyle = "#47a957";
  pen.fill(boards);
  pen.clip(boards);
  pen.fillStyle = "#3f9d4f";
  for (let stripe = 1; stripe < STRIPES; stripe += 2) {
    pen.fillRect(-end + (2 * end * stripe) / STRIPES, -side, (2 * end) / STRIPES, 2 * side);
  }
  line(
    pen,
    [
      [0, -side],
      [0, side],
    ],
    CHALK,
    0.09,
  );
  for (const [x, radius] of [
    [0, 2.4],
    [-end, 1.9 * post],
    [end, 1.9 * post],
  ]) {
    pen.beginPath();
    pen.arc(x, 0, radius, 0, TURN);
    stroke(pen, CHALK, 0.09);
  }
  oval(pen, 0, 0, 0.14, 0.14, CHALK);
  pen.restore();

  [-1, 1].forEach((way, team) => {
    const [mouth, back] = [way * end, way * (end + pitch.goal_depth_m)];
    pen.fillStyle = "#2d7a3c";
    pen.fillRect(mouth, -post, back - mouth, 2 * post);
    for (let y = -post; y < post; y += MESH_M)
      line(
        pen,
        [
          [mouth, y],
          [back, y],
        ],
        "#fff6",
        0.025,
      );
    for (let x = end; x < way * back; x += MESH_M) {
      line(
        pen,
        [
          [way * x, -post],
          [way * x, post],
        ],
        "#fff6",
        0.025,
      );
    }
    line(
      pen,
      [
        [mouth, -post],
        [mouth, post],
      ],
      CHALK,
      0.09,
    );
    line(
      pen,
      [
        [mouth, -post],
        [back, -post],
        [back, post],
        [mouth, post],
      ],
      COLOURS[team].top,
      0.2,
    );
    for (const y of [-post, post]) oval(pen, mouth, y, 0.18, 0.18, WHITE, 0.03);
  });
}
