// This participant's line to the server, and what the browser remembers across a reload.
import { home, insist, Refusal } from "./http.js";

const ID = /^(?! )[\p{L}\p{M}\p{Nd}_.@+ -]{1,100}$/u;

export const isId = (text) => ID.test(text ?? "");

/** Who the address says this is. A placeholder that Prolific never filled in says nothing. */
function arrivalIn(query) {
  const value = (name) => (isId(query.get(name)) ? query.get(name) : undefined);
  if (query.has("preview")) {
    return { preview: query.get("preview"), slot: Math.abs(parseInt(query.get("slot"))) || 0 };
  }
  return {
    id: value("PROLIFIC_PID") ?? value("participant"),
    study: value("STUDY_ID"),
    session: value("SESSION_ID"),
  };
}

function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(24));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Link {
  /** The server's last word: the step that is due, and the screens from there on. */
  state = null;
  /** If the last answer was not stored, the key of the words that say why. */
  loss = null;
  #kept = {};
  #previous = {};
  #isMisnamed;

  constructor(onOutage) {
    const query = new URLSearchParams(location.search);
    this.onOutage = onOutage;
    this.arrival = arrivalIn(query);
    this.#isMisnamed = query.has("participant") && !this.arrival.id && !query.has("preview");
    const { preview, slot, id = "" } = this.arrival;
    this.name = `jostle ${home} ${preview === undefined ? id : `preview/${slot}`}`;
    this.#recall();
    if (query.has("new")) {
      query.delete("new");
      history.replaceState(null, "", `?${query}`);
      [this.#previous, this.#kept] = [this.#kept, {}];
    }
    this.#keep({ key: this.#kept.key ?? newKey() });
  }

  front() {
    return this.#ask("api/study");
  }

  /** Takes up where this person left off, if they have begun. An unsent answer is sent. */
  async resume() {
    // Taken as nobody in particular, they would go on as the last person at this machine.
    if (this.#isMisnamed) throw new Refusal({ error: "bad_id" });
    await this.#sendPrevious();
    await this.join({ consent: false });
    const { unsent } = this.#kept;
    if (this.state && unsent) await this.#send(unsent);
    else if (!this.state) this.#keep({ unsent: null, watched: null });
  }

  async join(more) {
    this.state = (await this.#ask("api/join", { body: { ...this.arrival, ...more } })).state;
  }

  /** Resolves once the server has this step on its disk, from this tab or from another. */
  async answer(answers, playback) {
    const { step, edition } = this.state;
    const unsent = { step, edition, answers, playback };
    this.#keep({ unsent });
    await this.#send(unsent);
  }

  video(step, place) {
    return this.#ask(`api/video/${step}/${place}`, { blob: true });
  }

  /** Counts a play of the present step, those before a reload included. */
  countPlay() {
    const { step } = this.state;
    const plays = this.#kept.watched?.step === step ? this.#kept.watched.plays + 1 : 1;
    this.#keep({ watched: { step, plays } });
    return plays;
  }

  async #send(body) {
    try {
      this.state = await this.#ask("api/answer", { body });
      if (this.state.superseded) this.loss = "answered";
    } catch (error) {
      this.#keep({ unsent: null });
      if (!(error instanceof Refusal) || error.code !== "out_of_step") throw error;
      this.loss = "unsaved";
      await this.resync();
    }
    this.#keep({ unsent: null });
  }

  /** The last person at this machine may have left during an outage. A refusal is not ours. */
  async #sendPrevious() {
    const { key: bearer, unsent: body } = this.#previous;
    if (body) await this.#ask("api/answer", { bearer, body }).catch(() => {});
  }

  /** For when the server is elsewhere: another tab went on, or a backup was restored. */
  async resync() {
    await this.join({ consent: false });
    if (!this.state) throw new Refusal({ error: "unknown" });
  }

  #ask(path, options) {
    return insist(path, { bearer: this.#kept.key, ...options }, this.onOutage);
  }

  // Storage may be forbidden. Then only someone with an ID in their link can resume.
  #recall() {
    try {
      this.#kept = JSON.parse(localStorage.getItem(this.name)) ?? {};
    } catch {}
  }

  #keep(changes) {
    Object.assign(this.#kept, changes);
    try {
      localStorage.setItem(this.name, JSON.stringify(this.#kept));
    } catch {}
  }
}
