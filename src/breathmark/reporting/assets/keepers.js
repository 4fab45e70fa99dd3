// The two places in which corrections are kept: the browser's storage, and the server's file.
//
// Each has `get(key)` and `set(key, correction, unedited)`, where null is no correction. The window hears
// "corrected-elsewhere" when another tab has changed any, and "kept" once the server has written one.

import { warn } from "page/dom.js";
import { handed, report } from "page/report.js";
import { ask, askJson } from "page/server.js";

const same = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);
const tell = (name) => dispatchEvent(new Event(name));

class InBrowser {
  unsaved = new Map();

  constructor() {
    addEventListener("storage", () => tell("corrected-elsewhere"));
  }

  /** A page that was handed on starts from its own corrections, whatever this browser has for the same music. */
  nameOf(key) {
    return `breathmark:1:${handed ? `${handed.edition}:` : ""}${key}`;
  }

  get(key) {
    if (this.unsaved.has(key)) return this.unsaved.get(key);
    const given = handed?.corrections[key] ? { ...handed.corrections[key], handed: true } : null;
    try {
      const text = localStorage.getItem(this.nameOf(key));
      return text === null ? given : JSON.parse(text);
    } catch {
      return given;
    }
  }

  set(key, correction) {
    try {
      if (correction || handed) localStorage.setItem(this.nameOf(key), JSON.stringify(correction));
      else localStorage.removeItem(this.nameOf(key));
      this.unsaved.delete(key);
    } catch {
      this.unsaved.set(key, correction);
      warn("This browser cannot keep your corrections. Download them before you close or reload the page.");
    }
  }

  get atRisk() {
    return [...this.unsaved.values()].some(Boolean);
  }
}

const identity = (item) => (item?.kind ? `${item.onset} ${item.depth ?? ""}` : item);

/** What two tabs have each done since `base`. A list gets the additions and the removals of both. */
export function merged(base, mine, theirs) {
  if (mine == null || theirs == null) return mine ?? theirs;
  if (Array.isArray(mine)) {
    const [before, now] = [base ?? [], mine].map((list) => new Map(list.map((item) => [identity(item), item])));
    const changed = (id) => !same(before.get(id), now.get(id));
    const items = [
      ...theirs.filter((item) => !changed(identity(item))),
      ...mine.filter((item) => changed(identity(item))),
    ];
    return items.sort((one, other) => (typeof one === "number" ? one - other : 0));
  }
  if (typeof mine !== "object") return mine;
  const names = Object.keys({ ...theirs, ...mine });
  return Object.fromEntries(names.map((name) => [name, merged(base?.[name], mine[name], theirs[name])]));
}

class OnDisk {
  shown = {};
  written = {}; // as the server last gave them
  waiting = new Map(); // by key, what is there with no correction
  writing = Promise.resolve();
  tabs = new BroadcastChannel(location.pathname);

  constructor() {
    this.tabs.onmessage = () => this.catchUp();
    addEventListener("focus", () => this.catchUp());
  }

  /** Requests go one at a time, so that no answer is older than the one before. */
  inTurn(task) {
    this.writing = this.writing.then(task).catch(({ message }) => {
      warn(
        this.atRisk ? `Your last change is not saved. ${message} You can still download your corrections.` : message,
      );
    });
    return this.writing;
  }

  catchUp() {
    return this.inTurn(async () => {
      const now = await askJson("corrections");
      const keys = Object.keys({ ...now, ...this.written });
      const changed = keys.filter((key) => !this.waiting.has(key) && !same(now[key], this.written[key]));
      for (const key of changed) this.shown[key] = this.written[key] = now[key];
      if (changed.length) tell("corrected-elsewhere");
    });
  }

  get(key) {
    return this.shown[key] ?? null;
  }

  set(key, correction, unedited) {
    this.shown[key] = correction;
    this.waiting.set(key, unedited);
    this.inTurn(async () => {
      while (this.waiting.size) await this.write(...this.waiting.entries().next().value);
    });
  }

  async write(key, unedited) {
    const [before, after] = [this.written[key] ?? null, this.get(key)];
    const headers = { "Content-Type": "application/json" };
    const response = await ask(`corrections/${key}`, {
      method: "PUT",
      headers,
      body: JSON.stringify({ before, after }),
    });
    this.written[key] = (await response.json()).stored;
    if (!response.ok) {
      const base = { ...unedited, ...before, labels: { ...unedited.labels, ...before?.labels } };
      this.shown[key] = merged(base, this.get(key), this.written[key]);
      return tell("corrected-elsewhere");
    }
    if (after === this.get(key)) this.waiting.delete(key);
    this.tabs.postMessage(key);
    if (!this.waiting.size) tell("kept");
  }

  get atRisk() {
    return this.waiting.size > 0;
  }
}

export const keeper = report.served ? new OnDisk() : new InBrowser();
