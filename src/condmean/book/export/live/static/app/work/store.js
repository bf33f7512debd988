// The reader's work in localStorage, format 2. docs/live-cells.md describes the format.

export const FORMAT_VERSION = 2;
export const VERDICTS = ["right", "close", "wrong", "undecided"];

/**
 * @typedef {object} Verdict
 * @property {"right" | "close" | "wrong" | "undecided"} state
 * @property {number} stepCount How many cells ran to give it, the answer cell included.
 * @property {string} fingerprint The hash of those cells' code.
 *
 * @typedef {object} WorkRecord The reader's work in one cell or text box.
 * @property {string | null} text Null if the cell has the book's code.
 * @property {number | null} modified Milliseconds since 1970, or null if unknown.
 * @property {string | null} base The hash of the book's code when the edit began.
 * @property {string[]} history Texts that a reset or an import replaced, oldest first.
 * @property {Verdict | null} verdict Of the last answer that was marked.
 * @property {boolean} isSolved Whether any answer has been right.
 */

/** @returns {WorkRecord} */
export function createRecord(fields = {}) {
  const defaults = { text: null, modified: null, base: null, verdict: null, isSolved: false };
  return { ...defaults, history: [], ...fields };
}

/** Return `value` as a record with only the known fields, or undefined if it is not one. */
export function validateRecord(value) {
  const { text, modified, base, history, verdict, isSolved } = createRecord(value);
  const isString = (item) => typeof item === "string";
  const isValid =
    value?.text !== undefined &&
    (text === null || isString(text)) &&
    (modified === null || Number.isFinite(modified)) &&
    (base === null || isString(base)) &&
    Array.isArray(history) &&
    history.every(isString) &&
    (verdict === null || VERDICTS.includes(verdict.state)) &&
    typeof isSolved === "boolean";
  return isValid ? { text, modified, base, history, verdict, isSolved } : undefined;
}

/** Return `history` followed by `texts`, without nulls and with one copy of each text. */
export function extendHistory(history, ...texts) {
  const all = [...history, ...texts];
  return all.filter((text, index) => text !== null && all.lastIndexOf(text) === index);
}

/** Return the browser's localStorage, or undefined if the reader has disabled it. */
export function getLocalStorage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/** The records of one site, by page name and cell id. */
export class WorkStore {
  #prefix;
  #unsaved = new Map(); // what the browser refused to store, which lasts until a reload
  #hasRequestedPersistence = false;

  /** @param {string} sitePath The site's path on its host, with a final slash. */
  constructor(sitePath) {
    this.sitePath = sitePath;
    this.#prefix = `condmean-work ${sitePath} `;
  }

  /** Whether every record has reached localStorage. */
  get isSaved() {
    return this.#unsaved.size === 0;
  }

  /** @returns {WorkRecord} An empty record if there is none. */
  get(page, id) {
    const key = this.#getKey(page, id);
    const json = this.#unsaved.get(key) ?? getLocalStorage()?.getItem(key);
    return json ? parseRecord(json) : createRecord();
  }

  /** Store `record`, and return false if the browser refuses. */
  set(page, id, record) {
    const key = this.#getKey(page, id);
    const json = JSON.stringify({ version: FORMAT_VERSION, ...record });
    try {
      localStorage.setItem(key, json);
      this.#unsaved.delete(key);
      return true;
    } catch {
      this.#unsaved.set(key, json);
      return false;
    }
  }

  /** Change some fields of a record on the reader's behalf. */
  update(page, id, fields) {
    if (!this.#hasRequestedPersistence) navigator.storage?.persist?.().catch(console.warn);
    this.#hasRequestedPersistence = true;
    return this.set(page, id, { ...this.get(page, id), modified: Date.now(), ...fields });
  }

  remove(page, id) {
    this.#unsaved.delete(this.#getKey(page, id));
    getLocalStorage()?.removeItem(this.#getKey(page, id));
  }

  /** @returns {Array<{page: string, id: string, record: WorkRecord}>} */
  list() {
    const keys = new Set([...Object.keys(getLocalStorage() ?? {}), ...this.#unsaved.keys()]);
    const addresses = [...keys].sort().flatMap((key) => this.#parseKey(key) ?? []);
    return addresses.map(({ page, id }) => ({ page, id, record: this.get(page, id) }));
  }

  /** @returns {Map<string, string>} The edits and answers of `pageName` that are not empty, by id. */
  getTexts(pageName) {
    const entries = this.list().filter(({ page, record }) => page === pageName && record.text);
    return new Map(entries.map(({ id, record }) => [id, record.text]));
  }

  /** Call `listener(page, id)` when another tab changes a record. */
  subscribe(listener) {
    addEventListener("storage", ({ key }) => {
      const address = key && this.#parseKey(key);
      if (address) listener(address.page, address.id);
    });
  }

  #getKey(page, id) {
    return `${this.#prefix}${page}#${id}`;
  }

  #parseKey(key) {
    const separator = key.lastIndexOf("#");
    if (!key.startsWith(this.#prefix) || separator < 0) return undefined;
    return { page: key.slice(this.#prefix.length, separator), id: key.slice(separator + 1) };
  }
}

/** Parse a stored value. One in an unknown format is kept whole, as an entry of the history. */
function parseRecord(json) {
  try {
    const value = JSON.parse(json);
    const record = value.version === FORMAT_VERSION && validateRecord(value);
    if (record) return record;
  } catch {
    // Not JSON: fall through.
  }
  return createRecord({ history: [json] });
}
