// The canvas: the ground, the pucks, the ball, and confetti.
import { Figure, chase } from "./figure.js";
import { drawGround } from "./ground.js";
import { COLOURS, GOLD, INK, TURN, WHITE, at, line, oval, stroke } from "./pen.js";

const MARGIN_M = [0.4, 1]; // hands and jumps reach over the boards
const TRAIL = 7;
const [NAME_M, NAME_PX] = [0.36, 10];
const CONFETTI_S = 1.8;
const SETTLING_FRAMES = 20; // for faces and hands to ease into place

export class Picture {
  #ground = document.createElement("canvas");
  #ball = { place: [0, 0], trail: [], roll: [0, 0] };
  #confetti = [];
  #last = 0;
  #settling = 0; // frames yet to draw before a still picture may be left as it is

  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    new ResizeObserver(() => this.#fit()).observe(canvas);
  }

  begin({ pitch, players }) {
    this.pitch = pitch;
    this.now = null;
    this.#confetti = [];
    this.figures = (players ?? []).map(
      (each, index) => new Figure(each, index, pitch.puck_radius_m),
    );
    this.#fit();
  }

  follow(now) {
    this.now = now;
    this.refresh();
  }

  refresh() {
    this.#settling = SETTLING_FRAMES;
  }

  /** A point of the window, on the pitch. */
  placeAt(clientX, clientY) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const inCanvas = new DOMPoint(
      (clientX - left) * devicePixelRatio,
      (clientY - top) * devicePixelRatio,
    );
    const { x, y } = this.view.inverse().transformPoint(inCanvas);
    return [x, y];
  }

  mark({ kind, team }) {
    if (kind !== "goal" || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const way = team ? -1 : 1;
    this.#confetti = Array.from({ length: 90 }, (_, index) => ({
      from: [(way * this.pitch.length_m) / 2, (Math.random() - 0.5) * this.pitch.goal_width_m],
      to: [-way * 9 * Math.random(), 13 * (Math.random() - 0.5)],
      colour: [COLOURS[team].top, GOLD, WHITE][index % 3],
      age: 0,
    }));
  }

  draw(seconds, { still, minds }) {
    const { pen, now } = this;
    const dt = Math.min(seconds - this.#last, 0.1);
    this.#last = seconds;
    if (!this.view || ((still || !now) && this.#settling-- <= 0)) return;
    pen.resetTransform();
    pen.drawImage(this.#ground, 0, 0);
    if (!now) return;
    pen.setTransform(this.view);
    const isPerson = (figure) => figure === this.figures[now.person];
    this.figures.forEach((figure, index) => figure.advance(now.pucks[index], dt));
    const figures = [...this.figures].sort((a, b) => a.place[1] - b.place[1]);
    for (const figure of figures) figure.drawMarks(pen, isPerson(figure));
    if (now.target) this.#drawTarget(now.target, now.power);
    const nameSize = Math.max(NAME_M, (NAME_PX * devicePixelRatio) / this.view.a);
    for (const figure of figures) figure.drawName(pen, isPerson(figure), nameSize);
    for (const figure of figures) figure.draw(pen);
    for (const figure of figures) figure.drawSigns(pen, isPerson(figure), minds);
    this.#drawBall(dt);
    this.#drawConfetti(dt);
  }

  #fit() {
    const { canvas, pitch } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
      Math.max(1, Math.round(size * devicePixelRatio)),
    );
    if (!pitch) return;
    const across = pitch.length_m + 2 * (pitch.goal_depth_m + MARGIN_M[0]);
    const scale = Math.min(width / across, height / (pitch.width_m + 2 * MARGIN_M[1]));
    this.view = new DOMMatrix([scale, 0, 0, scale, width / 2, height / 2 + 0.3 * scale]);
    for (const each of [canvas, this.#ground]) Object.assign(each, { width, height });
    const pen = this.#ground.getContext("2d");
    pen.fillStyle = getComputedStyle(document.body).backgroundColor;
    pen.fillRect(0, 0, width, height);
    pen.setTransform(this.view);
    drawGround(pen, pitch);
    this.refresh();
  }

  #drawTarget([x, y], power) {
    for (const [share, colour, width] of [
      [1, WHITE, 0.07],
      [power, GOLD, 0.2],
    ]) {
      this.pen.beginPath();
      this.pen.arc(x, y, 0.8, -TURN / 4, (share - 0.25) * TURN);
      if (share) stroke(this.pen, colour, width);
    }
  }

  #drawBall(dt) {
    const { pen } = this;
    const { place, trail, roll } = this.#ball;
    const radius = 1.15 * this.pitch.ball_radius_m;
    const before = [...place];
    chase(place, this.now.ball, dt);
    trail.push([...place]);
    trail.splice(
      0,
      this.now.holder === null && this.now.phase === "play" ? trail.length - TRAIL : TRAIL + 1,
    );
    for (let from = 0; from < trail.length - 1; from++)
      line(pen, trail.slice(from), "#ffffff1c", 1.5 * radius);
    at(pen, { x: place[0], y: place[1], size: radius }, () => {
      oval(pen, 0.25, 0.45, 1.05, 0.85, "#0004");
      oval(pen, 0, 0, 1, 1, WHITE, 0.13);
      pen.clip();
      // Patches on a sheet that slides under the ball's outline look like a ball that rolls.
      place.forEach(
        (v, axis) => (roll[axis] = (roll[axis] + (0.5 * (v - before[axis])) / radius) % 1.8),
      );
      for (let row = -4; row <= 4; row++) {
        for (let column = -4 + (row & 1); column <= 4; column += 2) {
          const [x, y] = [roll[0] + 0.9 * column, roll[1] + 0.9 * row];
          if (Math.hypot(x, y) < 1.4) oval(pen, x, y, 0.38, 0.38, INK);
        }
      }
    });
  }

  #drawConfetti(dt) {
    this.#confetti = this.#confetti.filter((each) => (each.age += dt) < CONFETTI_S);
    for (const { from, to, colour, age } of this.#confetti) {
      const flown = 1 - Math.exp(-3 * age);
      const [x, y] = [from[0] + flown * to[0], from[1] + flown * to[1] + 0.6 * age ** 2];
      at(this.pen, { x, y, turn: age * to[1] * 2, alpha: 2 * (CONFETTI_S - age) }, () =>
        line(
          this.pen,
          [
            [-0.1, 0],
            [0.1, 0],
          ],
          colour,
          0.13,
        ),
      );
    }
  }
}
