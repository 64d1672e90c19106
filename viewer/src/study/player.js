// One video, or several in step, with no controls by which to pause or seek.
import { el } from "../ui/dom.js";
import { Refusal, sleep } from "./http.js";
import { say } from "./words.js";

const FIXATION_MS = 500;
const SLACK_S = 0.012; // under a frame at 60 a second
const NUDGE = 0.05; // of the speed, which is too little to see

export const letter = (index) => String.fromCharCode(65 + index);
export const videoName = (index) => say("video", { letter: letter(index) });

const once = (target, name) =>
  new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

export class Player {
  #syncErrorS = 0;

  constructor(videos) {
    this.videos = videos.map(() => {
      const video = el("video", { playsinline: "", disablepictureinpicture: "", preload: "auto" });
      video.muted = true;
      video.oncontextmenu = (event) => event.preventDefault();
      return video;
    });
    const compared = videos.filter((video) => !video.label);
    const figures = videos.map((video, place) => {
      const name = compared.length > 1 ? letter(compared.indexOf(video)) : null;
      const caption = videos.length > 1 && el("figcaption", {}, video.label ?? name);
      const screen = el(".screen", { "data-loading": say("loading") }, this.videos[place]);
      return el("figure", {}, screen, caption);
    });
    this.aspect = Math.min(...videos.map((video) => video.aspect));
    this.element = el(".videos", { "--aspect": this.aspect }, figures);
    this.show("loading");
  }

  /** Takes the rows and columns in which the videos are largest, in a room of this shape. */
  arrange(roomAspect) {
    const count = this.videos.length;
    const width = (rows) => Math.min(roomAspect / Math.ceil(count / rows), this.aspect / rows);
    // One row is easier to compare along, so two must gain something.
    const rows = count > 1 && width(2) > 1.1 * width(1) ? 2 : 1;
    this.element.style.setProperty("--rows", rows);
    this.element.style.setProperty("--columns", Math.ceil(count / rows));
  }

  /** loading, blank, fixation or picture. */
  show(what) {
    this.element.dataset.shows = what;
  }

  async load(blobs) {
    this.failed = new Promise((_, reject) => {
      const fail = () => reject(new Refusal({ error: "unplayable" }));
      for (const video of this.videos) video.onerror = fail;
    });
    const ready = this.videos.map((video, place) => {
      video.src = URL.createObjectURL(blobs[place]);
      // Phones load no further than this until told to play.
      return once(video, navigator.maxTouchPoints ? "loadedmetadata" : "canplaythrough");
    });
    await Promise.race([Promise.all(ready), this.failed]);
    this.show("blank");
  }

  /** True once watched to the end; false if the page was hidden, or the browser wants a click. */
  async play() {
    this.show("fixation");
    const rewound = this.videos.filter((video) => video.currentTime > 0);
    const seeks = rewound.map((video) => ((video.currentTime = 0), once(video, "seeked")));
    await Promise.race([Promise.all([...seeks, sleep(FIXATION_MS)]), this.failed]);
    const ended = Promise.all(this.videos.map((video) => once(video, "ended")));
    const timer = setInterval(() => this.#keepInStep(), 50);
    try {
      if (document.hidden) return false;
      const hidden = once(document, "visibilitychange").then(() => false);
      await Promise.all(this.videos.map((video) => video.play()));
      this.show("picture");
      return await Promise.race([ended.then(() => true), hidden, this.failed]);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      return false;
    } finally {
      clearInterval(timer);
      this.#stop();
    }
  }

  measured() {
    const qualities = this.videos.map((video) => video.getVideoPlaybackQuality());
    const total = (name) => qualities.reduce((sum, quality) => sum + quality[name], 0);
    return {
      frames: total("totalVideoFrames"),
      dropped_frames: total("droppedVideoFrames"),
      sync_error_ms: this.videos.length > 1 ? Math.round(this.#syncErrorS * 1000) : null,
      video_px: Math.round(this.videos[0].clientWidth * devicePixelRatio),
    };
  }

  close() {
    for (const video of this.videos) {
      URL.revokeObjectURL(video.src);
      video.onerror = null;
      video.removeAttribute("src");
      video.load(); // frees the decoder, of which a browser has few
    }
  }

  #stop() {
    for (const video of this.videos) {
      video.pause();
      video.playbackRate = 1;
    }
  }

  /** Each video has its own clock. Those that are ahead run a little slow; a seek would show. */
  #keepInStep() {
    const playing = this.videos.filter((video) => !video.paused && !video.ended);
    const times = playing.map((video) => video.currentTime);
    const last = Math.min(...times);
    playing.forEach((video, index) => {
      const lead = times[index] - last;
      this.#syncErrorS = Math.max(this.#syncErrorS, lead);
      video.playbackRate = lead > SLACK_S ? 1 - NUDGE : 1;
    });
  }
}
