// The page's own words, in the study's language. The server puts them in the page itself, so they
// are there even when it cannot be reached.

const WORDS = JSON.parse(document.getElementById("words").textContent);

/** Undefined for a key that has none. */
export const say = (key, blanks = {}) =>
  WORDS[key]?.replace(/\{(\w+)\}/g, (_, name) => blanks[name]);
