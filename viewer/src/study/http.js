// Asking the server. Addresses are relative to the page, so a proxy may put it under any path.

const root = location.pathname.replace(/\/researcher$/, "").replace(/\/?$/, "/");
export const home = location.origin + root;

/** The server's considered no. Anything else that goes wrong may be tried again. */
export class Refusal extends Error {
  constructor({ error, detail }) {
    super(detail);
    this.code = error;
  }
}

/** One attempt, which gives JSON or a Blob. */
export async function ask(path, { bearer, body, blob = false } = {}) {
  // A dead connection can hang for minutes. A large video may too, so only silence counts.
  const abort = new AbortController();
  let timer;
  const heard = () => {
    clearTimeout(timer);
    timer = setTimeout(() => abort.abort(), 20_000);
  };
  try {
    heard();
    const response = await fetch(home + path, {
      method: body ? "POST" : "GET",
      headers: {
        ...(bearer && { Authorization: `Bearer ${bearer}` }),
        ...(body && { "Content-Type": "application/json" }),
      },
      body: body && JSON.stringify(body),
      signal: abort.signal,
    });
    if (!response.ok) {
      const reason = await response.json();
      throw response.status < 500 && reason.error ? new Refusal(reason) : new Error(reason.error);
    }
    if (!blob) return await response.json();
    const [reader, parts] = [response.body.getReader(), []];
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      heard();
      parts.push(part.value);
    }
    return new Blob(parts, { type: response.headers.get("Content-Type") });
  } finally {
    clearTimeout(timer);
  }
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Asks until the server answers. `onOutage` is told when an outage is noticed, and when over. */
export async function insist(path, options, onOutage) {
  for (let failures = 0; ; failures++) {
    try {
      const answer = await ask(path, options);
      if (failures) onOutage(false);
      return answer;
    } catch (error) {
      if (error instanceof Refusal) {
        if (failures) onOutage(false);
        throw error;
      }
    }
    if (!failures) onOutage(true);
    // Spread out, so that a restarted server is not met by everyone at once.
    await sleep(Math.min(300 * 2 ** failures, 4000) * (0.5 + Math.random() / 2));
  }
}
