// A puck's face and the cartoon signs of its feelings, on a disc of radius 1.
import { INK, WHITE, at, line, oval, paint, stroke } from "./pen.js";

// The brows' slant (over 0 is cross) and lift, the mouth's curve (over 0 smiles) and its opening.
const CALM = [0, 0, 0.25, 0];
const FACES = {
  joy: [-0.2, 0.12, 1, 1],
  happy_for: [-0.2, 0.1, 1, 0.6],
  excitement: [0, 0.16, 0.8, 0.8],
  confidence: [0.45, 0, 0.7, 0],
  hope: [-0.45, 0.08, 0.5, 0],
  relief: [-0.6, 0.04, 0.6, 0.3],
  surprise: [-0.1, 0.22, 0, 1],
  fear: [-0.9, 0.12, -0.5, 0.6],
  sorry_for: [-0.8, 0.02, -0.5, 0],
  frustration: [-1, 0, -1, 0.1],
  anger: [1.2, -0.06, -0.9, 0.6],
};

/** The face eases towards this, a number at a time. */
export function faceFor(emotion, strength) {
  const share = Math.min(1, 1.8 * strength);
  return CALM.map((calm, index) => calm + share * ((FACES[emotion] ?? CALM)[index] - calm));
}

export function drawFace(pen, [slant, lift, curve, open], [lookX, lookY], blinking) {
  at(pen, { x: 0.14 * lookX, y: 0.1 * lookY }, () => {
    for (const side of [-1, 1]) {
      const x = 0.33 * side;
      if (blinking) {
        line(
          pen,
          [
            [x - 0.2, -0.1],
            [x + 0.2, -0.1],
          ],
          INK,
          0.09,
        );
      } else {
        oval(pen, x, -0.14, 0.27, 0.32 + 0.3 * Math.max(lift, 0), WHITE, 0.03);
        oval(pen, x + 0.12 * lookX, -0.14 + 0.15 * lookY, 0.14, 0.16, INK);
      }
      const [y, tilt] = [-0.55 - lift, 0.14 * slant];
      line(
        pen,
        [
          [x - 0.2 * side, y + tilt],
          [x + 0.22 * side, y - tilt],
        ],
        INK,
        0.12,
      );
    }
    const [half, y] = [0.2 + 0.17 * Math.abs(curve), 0.47 - 0.11 * curve];
    pen.beginPath();
    pen.moveTo(-half, y);
    pen.quadraticCurveTo(0, y + 0.36 * curve + 0.36 * open, half, y);
    pen.quadraticCurveTo(0, y + 0.36 * curve - 0.36 * open, -half, y);
    paint(pen, INK, 0.045);
  });
}

/** A drop too large for the face, sliding slowly down it. */
export function drawSweat(pen, age) {
  const share = (age / 1.5) % 1;
  const size = Math.min(1, 8 * share);
  at(pen, { x: 0.85, y: -0.85 + 1.1 * share, size, alpha: 6 * (1 - share) }, () => {
    pen.beginPath();
    pen.moveTo(0, -0.85);
    pen.arc(0, 0, 0.42, -0.5, Math.PI + 0.5);
    pen.closePath();
    paint(pen, "#9fe0ff", 0.05);
    pen.beginPath();
    pen.arc(0, 0, 0.24, 1.8, 3);
    stroke(pen, WHITE, 0.09);
  });
}

/** Jets from where the ears would be. */
export function drawSteam(pen, age) {
  for (const side of [-1, 1]) {
    for (let puff = 0; puff < 6; puff++) {
      const share = (2.2 * age + puff / 6) % 1;
      if (share > 2.2 * age) continue;
      const [x, y] = [side * (1 + 1.5 * share), -0.15 - 1.1 * share ** 2 + 0.08 * (puff % 2)];
      at(pen, { x, y, size: 0.13 + 0.45 * share, alpha: 2.5 * (1 - share) }, () =>
        oval(pen, 0, 0, 1, 1, "#f7f9fc"),
      );
    }
  }
}
