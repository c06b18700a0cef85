// Keeps the work in the browser after every keystroke, in two places. localStorage is written at
// once, so it survives a closed tab. IndexedDB is written to disk at once, so it survives a crash.

/** @typedef {{work: Work, saved: Work, at: string, edits: number}} Desk */

const storageKey = `mazemark ${data.grading} ${data.stem}`;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T | undefined>} */
function outcome(request) {
  return new Promise((resolve) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => resolve(undefined);
  });
}

/** Return the result of calling `work`, or undefined if the browser refuses it. @template T @param {() => T} work */
function ifAllowed(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** @type {IDBDatabase | undefined} */
let database;

/** Return the newer of the two stored copies. @returns {Promise<Desk>} */
async function restore() {
  database = await ifAllowed(() => {
    const opening = indexedDB.open("mazemark", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("desks");
    return outcome(opening);
  });
  const onDisk = database && (await outcome(database.transaction("desks").objectStore("desks").get(storageKey)));
  const copies = [ifAllowed(() => localStorage.getItem(storageKey)), onDisk].map((text) => ifAllowed(() => JSON.parse(text)));
  const [latest] = copies.filter(Boolean).sort((a, b) => b.edits - a.edits);
  return latest ?? { work: noWork(), saved: noWork(), at: "", edits: 0 };
}

/** Store the page's state, and call `failed` if the browser refuses. @param {Desk} desk @param {() => void} failed */
function store(desk, failed) {
  desk.edits += 1;
  const text = JSON.stringify(desk);
  const isLocal = ifAllowed(() => (localStorage.setItem(storageKey, text), true));
  const writing = ifAllowed(() => database?.transaction("desks", "readwrite", { durability: "strict" }));
  writing?.objectStore("desks").put(text, storageKey);
  writing?.commit();
  if (isLocal) return;
  if (writing) writing.onabort = failed;
  else failed();
}
