// Who the shopper is. Each open window is a bidder of its own, and a new one takes the place of one that was closed.

/**
 * Holds the bidder's lock for as long as the page lives.
 * @param {string} id
 * @returns {Promise<boolean>} False if another window has it.
 */
const claim = (id) =>
  new Promise((resolve) =>
    navigator.locks.request(`bidder ${id}`, { ifAvailable: true }, (lock) => {
      resolve(lock !== null);
      return lock && new Promise(() => {});
    }),
  );

async function firstFreeBidder() {
  /** @type {string[]} */
  const known = JSON.parse(localStorage.bidders ?? "[]");
  for (const id of known) if (await claim(id)) return id;
  const id = String(Math.floor(1e9 + Math.random() * 1e9));
  localStorage.bidders = JSON.stringify([...known, id]);
  await claim(id);
  return id;
}

// After a reload, the page before may not have let go yet.
if (sessionStorage.bidder) navigator.locks.request(`bidder ${sessionStorage.bidder}`, () => new Promise(() => {}));

/** @type {string} */
export const bidder = (sessionStorage.bidder ??= await firstFreeBidder());
