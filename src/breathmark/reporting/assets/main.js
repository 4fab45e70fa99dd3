// Starts the page, and shows the view that the address names: #3 is the third melody, #family-2 a family, and #all
// the table.

import { followReading, listenToChoices, listenToDrops, showChoices, state } from "page/app.js";
import { drawCollection, listenToCollection } from "page/collection.js";
import { listenToControls } from "page/controls.js";
import { loadMelody } from "page/data.js";
import { byId, dismissWarning, warn } from "page/dom.js";
import { drawFamily, loadFamily } from "page/family.js";
import { keeper } from "page/keepers.js";
import { changeListing, correctedRows, listed, listing } from "page/listing.js";
import { MelodyView } from "page/melody.js";
import { stopPlaying } from "page/player.js";
import { listenToPointer } from "page/pointer.js";
import { report } from "page/report.js";
import { countCorrections, listenToSaving, noteRecord } from "page/saving.js";
import { amend } from "page/server.js";
import { showSaving } from "page/standing.js";

const PAPER_PIXELS = 780;
let view = null;
let family = null; // its melodies, while one is shown
let order = []; // of Previous and Next: the table's, as the user left it, which corrections do not reshuffle
let awaitedEntry = null;
let turn = 0; // counts what has been asked for, so that only the latest is shown

const tell = ({ message }) => warn(message);

function wantedMelody() {
  const distinct = (name) => new Set(report.rows.map((row) => row[name])).size;
  const onePiece = !state.reading && distinct("pieceKey") === 1 && distinct("key") === report.rows.length;
  if (onePiece && (report.rows.length === 1 || !location.hash)) return 0;
  return Number(location.hash.slice(1)) - 1;
}

function wantedFamily() {
  const number = Number(location.hash.match(/^#family-(\d+)$/)?.[1]);
  return report.rows.some((row) => row.family === number) ? number : null;
}

function linkNeighbours(number) {
  if (!order.includes(number)) order = listed(correctedRows()).map((row) => row.number);
  if (!order.includes(number)) order = [...report.rows.keys()];
  const place = order.indexOf(number);
  for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
    if (place + step in order) byId(id).href = `#${order[place + step] + 1}`;
    else byId(id).removeAttribute("href");
  }
  byId("position").textContent = `${place + 1} of ${order.length}`;
  byId("position").style.width = `${2 * String(order.length).length + 3}ch`;
}

function showParts(ofMelody) {
  byId("collection").hidden = ofMelody || Boolean(family) || !report.rows.length;
  byId("welcome").hidden = report.rows.length > 0;
  byId("reading").hidden = !state.reading;
  byId("family").hidden = !family;
  byId("melody").hidden = byId("tools").hidden = !ofMelody;
  byId("neighbours").hidden = !ofMelody || report.rows.length === 1;
  document.documentElement.classList.toggle("one-melody", ofMelody);
}

function openEntry(number, entry) {
  awaitedEntry = entry;
  location.hash = number + 1;
}

/** Returns the new view, unless something else has been asked for meanwhile. */
async function load(number) {
  const [own, count] = [++turn, report.rows.length];
  document.body.ariaBusy = "true";
  const melody = await loadMelody(number, !byId("whole").checked).finally(() => {
    if (own === turn) document.body.ariaBusy = null;
  });
  if (own !== turn) return null;
  // The server's choices can give a piece other rows.
  const now = report.served ? report.rows.indexOf(melody.row) : number;
  if (report.rows.length !== count) order = [];
  if (now !== number) history.replaceState(null, "", `#${now + 1}`);
  linkNeighbours(now);
  showParts(true);
  noteRecord(melody);
  if (report.served) showChoices(melody);
  view = new MelodyView(melody, { openEntry, reload }, view?.melody.row.pieceKey === melody.row.pieceKey ? view : null);
  return view;
}

function reload() {
  if (!keeper.atRisk) dismissWarning();
  stopPlaying();
  return load(report.served ? report.rows.findIndex(({ key }) => key === view.melody.row.key) : wantedMelody());
}

async function showMelody(number) {
  changeListing({ opened: report.rows[number].key });
  if (!(await load(number))) return;
  scrollTo(0, 0);
  if (awaitedEntry) view.followEntry(awaitedEntry);
  awaitedEntry = null;
}

async function showFamily(number) {
  const melodies = await loadFamily(number);
  if (number !== wantedFamily()) return;
  [view, order, family] = [null, [], melodies];
  showParts(false);
  drawFamily(family);
  scrollTo(0, 0);
}

function showCollection() {
  [view, order] = [null, []];
  showParts(false);
  drawCollection();
  scrollTo(0, listing.scroll);
  if (document.activeElement === document.body || !document.activeElement.offsetParent) {
    (byId(`row-${listing.opened}`) ?? (listing.opened && byId("rows").querySelector("a")))?.focus({
      preventScroll: true,
    });
  }
}

function rememberScroll() {
  if (!byId("collection").hidden) changeListing({ scroll: scrollY });
}

function failed(error) {
  tell(error);
  if (!view) showCollection();
}

function show() {
  stopPlaying();
  rememberScroll();
  if (!keeper.atRisk && view) dismissWarning();
  family = null;
  turn++;
  if (wantedMelody() in report.rows) showMelody(wantedMelody()).catch(failed);
  else if (wantedFamily()) showFamily(wantedFamily()).catch(failed);
  else showCollection();
}

function redraw() {
  if (view) view.draw();
  else if (family) drawFamily(family);
  else drawCollection();
}

function redrawOnResize() {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width && (view || family)) redraw();
    width = innerWidth;
  });
}

function drawForPaper() {
  const { open } = byId("overview");
  byId("overview").open = true;
  addEventListener("afterprint", () => Object.assign(byId("overview"), { open }), { once: true });
  if (view) view.draw(PAPER_PIXELS);
  else if (family) drawFamily(family, PAPER_PIXELS);
  else drawCollection(Infinity);
  // Firefox prints no note heads from a drawing that it has not yet laid out.
  document.body.getBoundingClientRect();
}

function followOtherTabs() {
  countCorrections();
  if (view) view.editor.catchUp();
  else redraw();
}

/** After a correction, the server has letters and chords for it. Text that is being typed is left alone. */
async function showAmended({ type }) {
  const own = view;
  showSaving();
  if (!own) return;
  await amend(own.melody);
  if (own !== view || document.activeElement.matches("#panel input")) return;
  own.editor.read();
  if (type === "kept") own.editor.renewForm();
  own.draw();
}

async function serve() {
  document.documentElement.classList.add("served");
  listenToChoices(() => view, reload);
  listenToDrops((number) => {
    history.pushState(null, "", number < 0 ? "#all" : `#${number + 1}`);
    show();
  });
  for (const name of ["kept", "corrected-elsewhere"]) addEventListener(name, (event) => showAmended(event).catch(tell));
  await followReading(async () => {
    await keeper.catchUp();
    if (!view && !family && !document.body.ariaBusy) show();
  });
}

history.scrollRestoration = "manual";
listenToControls(() => view);
listenToPointer(() => view);
listenToSaving(() => view);
listenToCollection();
redrawOnResize();
countCorrections();
byId("overview").open = innerWidth >= 640 && innerHeight >= 500; // on a phone, the music comes first
byId("dismiss").onclick = dismissWarning;
addEventListener("hashchange", show);
addEventListener("pagehide", rememberScroll);
addEventListener("corrected-elsewhere", followOtherTabs);
addEventListener("beforeprint", drawForPaper);
addEventListener("afterprint", redraw);
if (!globalThis.DecompressionStream)
  warn("This browser is too old to show the music. Any browser from mid-2023 on will do.");
else if (report.served) serve().catch(tell);
else show();
