// The progress page: exercises tried and solved, and the export and import of all work.
import { createButton, createElement, downloadFile, formatCount } from "./dom.js";
import { fetchJson } from "./http.js";
import { typeset } from "./math.js";
import { isConflict, MAX_FILE_BYTES, mergeRecords, parseWork, serializeWork } from "./work/file.js";
import { createTextList } from "./work/text-list.js";

const PERSISTENCE_NOTICE = "This browser has agreed to keep your work until you clear its data.";

/**
 * @param {import("./main.js").Manifest} manifest
 * @param {import("./work/store.js").WorkStore} store
 */
export async function startProgressPage(manifest, store) {
  const pages = await fetchJson(new URL("exercises.json", manifest.baseUrl));
  const message = createElement("p", { className: "live-import-message", role: "status" });
  const report = createElement("div", {});
  const render = () => {
    report.replaceChildren(...createReport(pages, store), createHistory(pages, store));
    typeset(report);
  };

  const picker = createElement("input", { type: "file", accept: ".json", hidden: true });
  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    if (file) await importFile(file, store, message, render);
    picker.value = "";
  });
  const actions = createElement(
    "p",
    { className: "live-actions" },
    createButton("Export my work", () => exportWork(store)),
    createButton("Import work", () => picker.click()),
    picker,
  );

  const container = document.querySelector(".live-progress");
  container.replaceChildren(actions, message, await createStorageNotice(), report);
  render();
  store.subscribe(render);
}

function exportWork(store) {
  const fileName = `condmean-work-${new Date().toISOString().slice(0, 10)}.json`;
  downloadFile(fileName, serializeWork(store.list()), "application/json");
}

/** Import every record that replaces nothing newer, and offer a button for the others. */
async function importFile(file, store, message, onChange) {
  let entries;
  try {
    if (file.size > MAX_FILE_BYTES) throw new Error(`it exceeds ${MAX_FILE_BYTES / 1e6} MB`);
    entries = parseWork(await file.text());
  } catch (error) {
    message.replaceChildren(`${file.name} was not imported: ${error.message}.`);
    return;
  }

  const conflicts = [];
  for (const entry of entries) {
    const { page, id, record } = entry;
    const local = store.get(page, id);
    const keepsLocal = isConflict(local, record);
    if (keepsLocal) conflicts.push(entry);
    store.set(page, id, keepsLocal ? mergeRecords(local, record) : mergeRecords(record, local));
  }
  const importedCount = entries.length - conflicts.length;
  message.replaceChildren(`Imported ${formatCount(importedCount, "item")}.`);
  if (!store.isSaved) message.append(" This browser refused to store them all: keep the file.");
  if (conflicts.length) {
    const replaceButton = createButton("Use the file’s versions", () => {
      for (const { page, id, record } of conflicts) {
        store.set(page, id, mergeRecords(record, store.get(page, id)));
      }
      message.replaceChildren("Replaced. This browser’s versions are under “Earlier versions”.");
      onChange();
    });
    const names = conflicts.map(({ id }) => id).join(", ");
    const count = formatCount(conflicts.length, "item");
    message.append(` Kept this browser’s version of ${count}, which may be newer: ${names}. `);
    message.append(replaceButton);
  }
  onChange();
}

async function createStorageNotice() {
  const notice = createElement("p", { className: "live-storage" });
  if (await navigator.storage?.persisted?.()) {
    notice.append(PERSISTENCE_NOTICE);
    return notice;
  }
  const requestButton = createButton("Ask it to keep my work", async () => {
    const isGranted = await navigator.storage?.persist?.();
    notice.replaceChildren(
      isGranted
        ? PERSISTENCE_NOTICE
        : "This browser refused, so it may still delete your work. Export a copy.",
    );
  });
  notice.append("This browser has not promised to keep your work. ", requestButton);
  return notice;
}

/** @returns {"solved" | "written" | "tried" | "untried"} */
function getExerciseStatus(exercise, pageName, store) {
  const records = exercise.ids.map((id) => store.get(pageName, id));
  const hasText = records.some((record) => record.text?.trim());
  if (records.every((record) => record.isSolved)) return "solved";
  if (exercise.isWritten) return hasText ? "written" : "untried";
  return hasText || records.some((record) => record.verdict) ? "tried" : "untried";
}

function createReport(pages, store) {
  const labels = { solved: "Solved", written: "Written", tried: "Tried", untried: "Not tried" };
  const counts = { solved: 0, written: 0, tried: 0, untried: 0 };
  const sections = [];
  for (const page of pages.filter(({ exercises }) => exercises.length)) {
    const items = page.exercises.map((exercise) => {
      const status = getExerciseStatus(exercise, page.name, store);
      counts[status] += 1;
      const href = `${store.sitePath}${page.url}#${exercise.label}`;
      const link = createElement("a", { href }, exercise.title);
      const item = createElement("li", {}, link, " ", createElement("span", {}, labels[status]));
      item.dataset.status = status;
      return item;
    });
    const startedCount = items.filter((item) => item.dataset.status !== "untried").length;
    const count = createElement("span", {}, `${startedCount} of ${items.length} tried`);
    const summary = createElement("summary", {}, page.title, " ", count);
    const list = createElement("ul", {}, ...items);
    sections.push(createElement("details", { open: startedCount > 0 }, summary, list));
  }
  const total =
    `${counts.solved} solved, ${counts.tried} tried but not yet solved, ` +
    `${counts.written} answered in writing, ${counts.untried} not tried.`;
  return [createElement("p", { className: "live-total" }, total), ...sections];
}

/** List what resets and imports have replaced, and the work on pages that the site has lost. */
function createHistory(pages, store) {
  const titles = new Map(pages.map((page) => [page.name, page.title]));
  const items = [];
  for (const { page, id, record } of store.list()) {
    const heading = `${titles.get(page) ?? page}: ${id}`;
    if (!titles.has(page) && record.text !== null) {
      const texts = [...record.history, record.text];
      items.push(createTextList(heading, texts, () => store.remove(page, id)));
    } else if (record.history.length) {
      const clearHistory = () => store.set(page, id, { ...store.get(page, id), history: [] });
      items.push(createTextList(heading, record.history, clearHistory));
    }
  }
  const summary = createElement("summary", {}, "Earlier versions of your work");
  const properties = { className: "live-history", hidden: !items.length };
  return createElement("details", properties, summary, ...items);
}
