// Telling the studio's browser tabs apart, and knowing which are still open. Each holds a lock on its id.

const KEY = "fieldcraft\ntab";

/** The id of this browser tab. A reload keeps it. */
export const thisTab = await claimId();

/** The ids of the browser tabs that are open now. */
export async function openTabs() {
  const { held = [] } = await navigator.locks.query().catch(() => ({ held: [] }));
  return new Set(held.map(({ name }) => name));
}

/** A duplicated tab starts with a copy of sessionStorage. It finds that id locked, and takes a new one. */
async function claimId() {
  const fresh = crypto.randomUUID();
  try {
    const earlier = sessionStorage.getItem(KEY);
    if (earlier && (await lock(earlier))) return earlier;
    await lock(fresh);
    sessionStorage.setItem(KEY, fresh);
  } catch {
    // Storage is full or forbidden, so the id lasts only until a reload.
  }
  return fresh;
}

/** Take a lock until the page is closed, unless another page has it. @returns {Promise<boolean>} */
function lock(/** @type {string} */ id) {
  return new Promise((resolve, reject) => {
    const hold = (/** @type {Lock | null} */ granted) => {
      resolve(granted !== null);
      return granted && new Promise(() => {});
    };
    navigator.locks.request(id, { ifAvailable: true }, hold).catch(reject);
  });
}
