// What is being shown: the panels, the clock, the overlays and the selection.
// The stage and every part of the interface listen to it, and none knows of another.
import { byGravity } from "./notes.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2];

export class Session {
  exhibit = null;
  panels = [];
  /** Everyone in every panel. */
  actors = [];
  time = 0;
  speed = 1;
  playing = false;
  selected = null;
  /** On a live page: what the session is doing, and its counts. */
  live = { state: "connecting", line: "" };
  shown = {
    skeleton: false,
    proxy: false,
    touches: true,
    findings: true,
    plots: true,
    events: true,
    names: true,
    sizes: false,
    eyes: false,
  };
  #listeners = [];

  /** Topics: "exhibit", "clips", "time", "playback", "shown", "selected", "home" and "live". */
  on(topics, listener) {
    this.#listeners.push([topics.split(" "), listener]);
  }

  tell(topic) {
    for (const [topics, listener] of this.#listeners) if (topics.includes(topic)) listener();
  }

  /** Every scene's timelines. */
  get stories() {
    return this.panels.flatMap((panel) => panel.stories);
  }

  /** Each clip, and each scene, whose props may outlast its clips. */
  get #timings() {
    return [...this.actors.map(({ clip }) => clip), ...this.panels.map(({ framing }) => framing)];
  }

  get duration() {
    return Math.max(0, ...this.#timings.map(({ frames, fps }) => (frames - 1) / fps));
  }

  /** Stepping goes by the frames of the finest clip. */
  get fps() {
    return Math.max(1, ...this.#timings.map(({ fps }) => fps));
  }

  get frame() {
    return Math.round(this.time * this.fps);
  }

  /** The findings and touches that are switched on, in order of time. */
  get notes() {
    const all = this.actors.flatMap((actor) => actor.notes);
    return all.filter((note) => this.shown[note.kind]).sort((a, b) => a.start_s - b.start_s);
  }

  /** An actor's notes that hold now, gravest first. While the selected one holds, it is alone. */
  notesNow(actor) {
    const slack = 0.5 / actor.clip.fps;
    const holds = (note) => note.start_s - slack <= this.time && this.time <= note.end_s + slack;
    const { selected } = this;
    if (selected && holds(selected)) return selected.actor === actor ? [selected] : [];
    return actor.notes.filter((note) => this.shown[note.kind] && holds(note)).sort(byGravity);
  }

  /** As much of its panel's label and its own name as tells an actor from the others. */
  nameOf(actor) {
    return [this.panels.length > 1 && actor.panel.label, actor.name].filter(Boolean).join(": ");
  }

  open(exhibit, panels) {
    this.exhibit = exhibit;
    this.panels = panels;
    this.actors = panels.flatMap((panel) => panel.actors);
    this.tell("exhibit");
    this.#restart(exhibit.start);
  }

  /** Other panels that have a clip of the same name change to it too. */
  chooseClip(chooser, index) {
    const { name } = chooser.clips[index];
    for (const actor of this.actors) {
      const same = actor.clips.find((clip) => clip.name === name);
      if (same) actor.setClip(same);
    }
    this.#restart(0);
  }

  #restart(time) {
    this.selected = null;
    this.time = Math.min(time, this.duration);
    this.tell("clips");
    this.seek(time);
    this.play(this.playing);
  }

  seek(time) {
    this.time = Math.min(Math.max(time, 0), this.duration);
    for (const panel of this.panels) panel.pose(this.time);
    this.tell("time");
  }

  /** Pause on the frame nearest to a time. */
  stopAt(time) {
    this.play(false);
    this.seek(Math.round(time * this.fps) / this.fps);
  }

  step(frames) {
    this.stopAt((this.frame + frames) / this.fps);
  }

  advance(seconds) {
    if (this.playing) this.seek((this.time + seconds * this.speed) % this.duration);
  }

  play(playing = !this.playing) {
    this.playing = playing && this.duration > 0;
    this.tell("playback");
  }

  setSpeed(speed) {
    this.speed = speed ?? this.speed;
    this.tell("playback");
  }

  toggle(name) {
    this.shown[name] = !this.shown[name];
    if (this.selected?.kind === name) this.select(null);
    this.tell("shown");
  }

  select(note) {
    if (note === null && this.selected === null) return;
    this.selected = note;
    if (note) this.stopAt(note.worst_s);
    this.tell("selected");
  }

  selectNext(direction) {
    const { notes } = this;
    const place = notes.indexOf(this.selected);
    const from = place < 0 && direction < 0 ? 0 : place;
    if (notes.length) this.select(notes.at((from + direction) % notes.length));
  }

  goHome() {
    this.select(null);
    this.tell("home");
  }
}
