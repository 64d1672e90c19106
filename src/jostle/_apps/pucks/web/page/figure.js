// One puck: it eases between the server's states, and knows how long it has shown each thing.
import { drawFace, drawSteam, drawSweat, faceFor } from "./face.js";
import { drawHands } from "./hands.js";
import { COLOURS, GOLD, INK, WHITE, at, line, oval, paint, stroke, text } from "./pen.js";

const SIGN_FROM = 0.3; // a fainter emotion shows in the face alone
const THICK = 0.34;
const JUMP_M = 2; // further than this in one state is a kick-off

/** Moves a point most of the way to another within a state or two. */
export function chase(point, goal, dt) {
  const far = Math.hypot(goal[0] - point[0], goal[1] - point[1]) > JUMP_M;
  ease(point, goal, far ? 1 : 1 - Math.exp(-dt / 0.02));
}

function ease(values, goals, share) {
  goals.forEach((goal, index) => (values[index] += share * (goal - values[index])));
}

export class Figure {
  place = [1e3, 1e3];
  #look = [0, 0];
  #face = faceFor("", 0);
  #hand = { name: "", toward: 0, age: 0, size: 0 };
  #sign = { name: "", age: 0 };

  constructor(player, index, radius) {
    Object.assign(this, { player, radius, clock: 0.9 * index });
  }

  advance(view, dt) {
    this.view = view;
    this.clock += dt;
    const soon = 1 - Math.exp(-dt / 0.06);
    const toward = ([x, y]) => Math.atan2(y - view.place[1], x - view.place[0]);
    chase(this.place, view.place, dt);
    ease(this.#look, [Math.cos(toward(view.gaze)), Math.sin(toward(view.gaze))], soon);
    ease(this.#face, faceFor(view.emotion, view.strength), soon);

    const sign = view.strength >= SIGN_FROM ? view.emotion : "";
    this.#sign = { name: sign, age: sign === this.#sign.name ? this.#sign.age + dt : 0 };
    const hand = this.#hand;
    const name = view.signal || (sign === "joy" ? "fist" : "");
    if (name && name !== hand.name) Object.assign(hand, { name, age: 0, size: 0.3 });
    if (name) hand.toward = toward(view.aim);
    hand.age += dt;
    hand.size += soon * ((name ? 1 : 0) - hand.size);
  }

  /** What lies on the grass, under every puck. */
  drawMarks(pen, isPerson) {
    const { signal, aim, heading } = this.view;
    const [x, y] = this.place;
    if (signal === "point" || (isPerson && signal === "reject")) {
      const colour = `${COLOURS[this.player.team].side}b0`;
      pen.setLineDash([0.02, 0.36]);
      line(pen, [[x, y], aim], colour, 0.13);
      pen.setLineDash([]);
    }
    at(pen, { x, y, size: this.radius }, () => {
      oval(pen, 0.12, 0.3, 1.12, 1, "#0003");
      if (!isPerson) return;
      pen.beginPath();
      pen.ellipse(0, 0.08, 1.42, 1.42, 0, 0, 7);
      stroke(pen, GOLD, 0.17);
      at(pen, { y: 0.08, turn: heading }, () => {
        pen.beginPath();
        for (const point of [
          [1.42, -0.42],
          [2.05, 0],
          [1.42, 0.42],
        ])
          pen.lineTo(...point);
        paint(pen, GOLD);
      });
    });
  }

  /** Under the pucks too, so that it never covers a face. */
  drawName(pen, isPerson, size) {
    const y = this.place[1] + this.radius + size + (isPerson ? 0.38 : 0.2);
    text(pen, this.player.name, this.place[0], y, size, isPerson ? GOLD : WHITE);
  }

  draw(pen) {
    const { name, age } = this.#sign;
    const { top, side } = COLOURS[this.player.team];
    const hop = name === "joy" ? Math.abs(Math.sin(6 * age)) : 0;
    const shake = name === "anger" ? 0.05 * Math.sin(55 * age) : 0;
    const turn = this.view.body === "stumble" ? 0.45 * Math.sin(18 * this.clock) : 0;
    const [x, y] = [this.place[0] + shake, this.place[1] - this.radius * (THICK / 2 + 1.5 * hop)];
    this.frame = { x, y, size: this.radius * (1.06 + 0.12 * hop) };
    at(pen, this.frame, () => {
      if (this.view.body === "lunge") {
        at(pen, { turn: this.view.heading }, () => {
          for (const v of [-0.6, 0, 0.6])
            line(
              pen,
              [
                [-1, v],
                [-2.6 + Math.abs(v), v],
              ],
              "#fffa",
              0.14,
            );
        });
      }
      pen.beginPath();
      pen.roundRect(-1, -1, 2, 2 + THICK, 1);
      paint(pen, side, 0.06);
      oval(pen, 0, 0, 1, 1, top);
      const no = this.view.signal === "reject" ? Math.sin(19 * this.clock) : null;
      const look = no === null ? this.#look : [no, 0];
      at(pen, { turn }, () => drawFace(pen, this.#face, look, this.clock % 3.7 < 0.1));
    });
  }

  /** What must not be hidden by another puck. */
  drawSigns(pen, isPerson, minds) {
    const [hand, { name, age }] = [this.#hand, this.#sign];
    const [x, y] = [this.place[0], this.place[1] + this.radius];
    at(pen, this.frame, () => {
      if (hand.size > 0.1) drawHands(pen, hand.name, hand.toward, hand.age, hand.size);
      if (name === "frustration") drawSweat(pen, age);
      if (name === "anger") drawSteam(pen, age);
    });
    if (minds && this.view.stage === "interruptible" && !isPerson) {
      const { confidence } = this.view;
      const { threshold } = this.player;
      const bar = (share) => [
        [x - 0.8, y + 0.85],
        [x - 0.8 + 1.6 * share, y + 0.85],
      ];
      line(pen, bar(1), INK, 0.26);
      line(pen, bar(confidence), confidence < threshold ? "#ff8a80" : "#b5f5a0", 0.16);
      const mark = bar(threshold)[1][0];
      line(
        pen,
        [
          [mark, y + 0.68],
          [mark, y + 1.02],
        ],
        WHITE,
        0.05,
      );
    }
  }
}
