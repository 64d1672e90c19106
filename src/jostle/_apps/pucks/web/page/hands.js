// The big gloves that appear when a puck has something to say. The puck's radius is 1.
import { INK, WHITE, at, line, oval } from "./pen.js";

// Along +x from the palm: each finger's two ends. The thumb is on the side of -y.
const CURLED = [0, 0.24, 0.46].map((y) => [
  [0.1, y],
  [0.46, y * 0.9],
]);
const SHAPES = {
  point: [
    [
      [0.1, -0.26],
      [1.2, -0.26],
    ],
    [
      [-0.1, -0.2],
      [0.1, -0.58],
    ],
    ...CURLED,
  ],
  fist: [
    [
      [0.1, -0.26],
      [0.48, -0.24],
    ],
    ...CURLED,
  ],
  thumb: [
    [
      [-0.16, -0.2],
      [0, -0.88],
    ],
    [
      [0, -0.2],
      [0.06, -0.88],
    ],
    [
      [0.1, -0.24],
      [0.48, -0.24],
    ],
    ...CURLED,
  ],
  open: [-1.35, -0.5, -0.1, 0.3, 0.72].map((turn, finger) => {
    const length = [0.75, 0.95, 1.02, 0.97, 0.82][finger];
    return [
      [0, 0.2 * turn],
      [length * Math.cos(turn), length * Math.sin(turn)],
    ];
  }),
};
const UP = -Math.PI / 2;

function glove(pen, shape) {
  for (const [colour, edge] of [
    [INK, 0.06],
    [WHITE, 0],
  ]) {
    for (const finger of SHAPES[shape]) line(pen, finger, colour, 0.27 + 2 * edge);
    oval(pen, 0, 0.06, 0.44 + edge, 0.46 + edge, colour);
    line(
      pen,
      [
        [-0.48, -0.2],
        [-0.48, 0.3],
      ],
      colour,
      0.24 + 2 * edge,
    );
  }
  line(
    pen,
    [
      [-0.36, -0.22],
      [-0.36, 0.34],
    ],
    INK,
    0.05,
  );
  if (shape === "open") return;
  for (const y of [-0.12, 0.12, 0.34])
    line(
      pen,
      [
        [0.26, y],
        [0.56, y],
      ],
      INK,
      0.045,
    );
}

/** An arm from the rim at `from` radians, ending in a glove that lies along `turn`. */
function arm(pen, shape, { from, turn = from, reach, size, flip }) {
  const [x, y] = [Math.cos(from), Math.sin(from)];
  const far = 0.6 + (reach - 0.6) * size;
  line(
    pen,
    [
      [0.9 * x, 0.9 * y],
      [far * x, far * y],
    ],
    INK,
    0.2 * size,
  );
  at(pen, { x: far * x, y: far * y, turn, size, flip }, () => glove(pen, shape));
}

/** `toward` is the direction of what the signal is about, and `size` grows from 0 to about 1. */
export function drawHands(pen, signal, toward, age, size) {
  const flip = Math.cos(toward) < 0 ? -1 : 1;
  if (signal === "point") {
    arm(pen, "point", { from: toward, reach: 1.9 + 0.14 * Math.sin(11 * age), size, flip });
  } else if (signal === "reject") {
    const swing = 0.5 * Math.sin(17 * age);
    arm(pen, "point", { from: toward + swing, turn: toward + 1.4 * swing, reach: 2, size, flip });
    at(pen, { x: -1.05 * flip, y: -1.2, size }, () => {
      oval(pen, 0, 0, 0.55, 0.55, WHITE, 0.06);
      for (const way of [-0.23, 0.23])
        line(
          pen,
          [
            [-0.23, way],
            [0.23, -way],
          ],
          "#d21f1a",
          0.18,
        );
    });
  } else if (signal === "wave") {
    for (const side of [-1, 1]) {
      const swing = side * (0.68 + 0.3 * Math.sin(16 * age));
      arm(pen, "open", { from: UP + swing, turn: UP + 0.8 * swing, reach: 1.9, size, flip: side });
    }
  } else if (signal === "thumbs_up") {
    const from = -0.45 + 0.08 * Math.sin(10 * age);
    arm(pen, "thumb", { from, turn: -0.1, reach: 1.9, size: 1.1 * size, flip: 1 });
  } else if (signal === "fist") {
    const reach = 2 + 0.25 * Math.sin(12 * age);
    arm(pen, "fist", { from: UP + 0.55, turn: UP + 0.2, reach, size, flip: 1 });
  }
}
