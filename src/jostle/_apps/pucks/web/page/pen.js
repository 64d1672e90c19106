// Shapes on a canvas whose unit is the metre.

export const INK = "#1b1d26";
export const WHITE = "#fff";
export const GOLD = "#ffd23f";
export const COLOURS = [
  { top: "#e5403a", side: "#9f2420" },
  { top: "#2f7de1", side: "#1b4f96" },
];
export const TURN = 2 * Math.PI;

export function oval(pen, x, y, across, down, fill, outline = 0) {
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, TURN);
  paint(pen, fill, outline);
}

export function paint(pen, fill, outline = 0) {
  if (outline) stroke(pen, INK, 2 * outline);
  pen.fillStyle = fill;
  pen.fill();
}

export function stroke(pen, colour, width) {
  Object.assign(pen, {
    strokeStyle: colour,
    lineWidth: width,
    lineCap: "round",
    lineJoin: "round",
  });
  pen.stroke();
}

export function line(pen, points, colour, width) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  stroke(pen, colour, width);
}

/** Draws with the origin moved, turned and scaled, and then puts the pen back. */
export function at(pen, { x = 0, y = 0, turn = 0, size = 1, flip = 1, alpha = 1 }, draw) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(turn);
  pen.scale(size, size * flip);
  pen.globalAlpha *= Math.max(0, Math.min(1, alpha));
  draw();
  pen.restore();
}

/** Fonts under a pixel high are not drawn everywhere, so it writes large and scales down. */
export function text(pen, words, x, y, height, colour) {
  at(pen, { x, y, size: height / 20 }, () => {
    Object.assign(pen, { font: "700 20px system-ui, sans-serif", textAlign: "center" });
    Object.assign(pen, { strokeStyle: "#0b2a14aa", lineWidth: 4, lineJoin: "round" });
    pen.strokeText(words, 0, 0);
    pen.fillStyle = colour;
    pen.fillText(words, 0, 0);
  });
}
