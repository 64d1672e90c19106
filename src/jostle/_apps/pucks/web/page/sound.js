// A few tones, so that a player whose eyes are on the ball still hears a teammate.

// Each note is a start and a length in seconds, a first and a last pitch in hertz, and a volume.
const KICK = [0, 0.09, 220, 70, 0.3];
const whistle = (start, length) => [start, length, 2100, 2250, 0.05];
const TUNES = {
  pass: [KICK],
  shot: [[0, 0.16, 190, 45, 0.5]],
  tackle: [[0, 0.12, 120, 60, 0.35]],
  save: [[0, 0.1, 330, 160, 0.2]],
  miss: [[0, 0.35, 330, 190, 0.08]],
  answer: [[0, 0.09, 560, 760, 0.05]],
  goal: [523, 659, 784, 1047].map((hz, at) => [0.11 * at, at < 3 ? 0.13 : 0.5, hz, hz, 0.16]),
  conceded: [392, 330, 262].map((hz, at) => [0.17 * at, 0.24, hz, hz, 0.14]),
  "full-time": [whistle(0, 0.2), whistle(0.3, 0.2), whistle(0.6, 0.7)],
};

let audio;

export function cheer({ kind, team }) {
  const tune = kind === "goal" && team === 1 ? TUNES.conceded : TUNES[kind];
  // Browsers allow no sound before the first click or key.
  if (!tune || (kind === "answer" && team === 1) || !navigator.userActivation?.hasBeenActive)
    return;
  audio ??= new AudioContext();
  for (const [after, length, first, last, volume] of tune) {
    const [start, end] = [audio.currentTime + after, audio.currentTime + after + length];
    const tone = new OscillatorNode(audio, { type: "triangle" });
    const gain = new GainNode(audio);
    tone.frequency.setValueAtTime(first, start).exponentialRampToValueAtTime(last, end);
    gain.gain.setValueAtTime(volume, start).exponentialRampToValueAtTime(0.004, end);
    tone.connect(gain).connect(audio.destination);
    tone.start(start);
    tone.stop(end);
  }
}
