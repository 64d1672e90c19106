// Videos are held whole in memory before they play, so the network cannot make them stutter.

export class Preloader {
  #held = new Map();
  #queue = Promise.resolve();

  constructor(link) {
    this.link = link;
  }

  /** The present step's videos, as Blobs. Those of the next steps are fetched behind them. */
  fetch() {
    const { step, edition, screens } = this.link.state;
    const wanted = new Map();
    screens.forEach((screen, ahead) => {
      const name = `${edition}/${step + ahead}`;
      wanted.set(name, this.#held.get(name) ?? this.#enqueue(name, step + ahead, screen));
    });
    this.#held = wanted;
    return wanted.values().next().value;
  }

  #enqueue(name, step, screen) {
    const videos = this.#queue.then(() =>
      Promise.all(screen.videos.map((_, place) => this.link.video(step, place))),
    );
    this.#queue = videos.catch(() => this.#held.delete(name));
    return videos;
  }
}
