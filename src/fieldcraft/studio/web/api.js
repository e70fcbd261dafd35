// Requests to the server. Addresses are relative, so each carries the token that the page was opened with.

const SERVER_GONE =
  "The studio has stopped. Start it again and open its new address. This browser keeps your unsaved edits.";

/** An error to show to the user, as opposed to a bug in the page. */
export class RequestError extends Error {
  /**
   * @param {string} message
   * @param {number} [status] 400 for bad input, and 409 if writing would have destroyed something on disk.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The message of a RequestError. Any other error is a bug, and is thrown again. */
export function userMessage(/** @type {unknown} */ error) {
  if (error instanceof RequestError) return error.message;
  throw error;
}

/** Send a request, and return the JSON of its answer. Throws a RequestError if it is refused. */
export async function post(/** @type {string} */ path, /** @type {object} */ message = {}) {
  const response = await fetch(`api/${path}`, { method: "POST", body: JSON.stringify(message) }).catch(
    () => null,
  );
  if (!response || response.status === 403) throw new RequestError(SERVER_GONE);
  if (response.status >= 500) throw new RequestError("Fieldcraft has failed. Its terminal says how.");
  const answer = await response.json().catch(() => {
    throw new RequestError(SERVER_GONE); // the answer was cut short
  });
  if (!response.ok) throw new RequestError(answer.error, response.status);
  return answer;
}

/**
 * Open a WebSocket and send `request`. `onMessage` gets each reply, and `{error}` if the server goes away.
 * @param {string} path
 * @param {object} request
 * @param {(message: any) => void} onMessage
 */
export function openSocket(path, request, onMessage) {
  const socket = new WebSocket(new URL(`api/${path}`, location.href.replace(/^http/, "ws")));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => socket.send(JSON.stringify(request));
  socket.onmessage = ({ data }) =>
    onMessage(typeof data === "string" ? JSON.parse(data) : { bytes: new Uint8Array(data) });
  socket.onclose = ({ code }) => code === 1000 || onMessage({ error: SERVER_GONE });
  return {
    send(/** @type {object} */ message) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
    close() {
      socket.onmessage = socket.onclose = null;
      socket.onopen = () => socket.close();
      if (socket.readyState === WebSocket.OPEN) socket.close();
    },
  };
}

/** Wrap a job so that its runs never overlap. Any calls made during a run cause just one more run. */
export function oneAtATime(/** @type {(isStale: () => boolean) => Promise<void>} */ job) {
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
