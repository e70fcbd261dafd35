/** Talking to the server. Addresses are relative, so each carries the token that the page was opened with. */

export const GONE =
  "The studio has stopped. Start it again and open its new address. This browser keeps your unsaved edits.";

/** Something to tell the user, as opposed to a fault in the page. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} [status] 400 for bad input, and 409 if writing would have destroyed something on disk.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export function reasonFor(error) {
  if (error instanceof Refusal) return error.message;
  throw error;
}

/**
 * @param {string} path
 * @param {object} message
 * @returns {Promise<any>}
 */
export async function ask(path, message = {}) {
  const response = await fetch(`api/${path}`, { method: "POST", body: JSON.stringify(message) }).catch(
    () => null,
  );
  if (!response || response.status === 403) throw new Refusal(GONE);
  if (response.status >= 500) throw new Refusal("Fieldcraft has failed. Its terminal says how.");
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}

/**
 * Open a conversation. `hear` is given each message, and `{error}` if the server goes away.
 * @param {string} path
 * @param {object} opening
 * @param {(message: any) => void} hear
 */
export function converse(path, opening, hear) {
  const socket = new WebSocket(new URL(`api/${path}`, location.href.replace(/^http/, "ws")));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => socket.send(JSON.stringify(opening));
  socket.onmessage = ({ data }) =>
    hear(typeof data === "string" ? JSON.parse(data) : { bytes: new Uint8Array(data) });
  socket.onclose = ({ code }) => code === 1000 || hear({ error: GONE });
  return {
    /** @param {object} message */
    say(message) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
    close() {
      socket.onmessage = socket.onclose = null;
      socket.onopen = () => socket.close();
      if (socket.readyState === WebSocket.OPEN) socket.close();
    },
  };
}

/**
 * A job that runs one at a time. Calls made while it runs are met by one more run, of the latest state.
 * @param {(isStale: () => boolean) => Promise<void>} job
 */
export function oneAtATime(job) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await job(() => isWanted);
      }
    } finally {
      isRunning = false;
    }
  };
}
