// Assembles a chapter's cells, values and text boxes, and connects them to Python and the store.
import { createElement, downloadFile, formatCount } from "../dom.js";
import { HandIn } from "../homework/hand-in.js";
import { fetchJson } from "../http.js";
import { createTextList } from "../work/text-list.js";
import { Cell, MarkingCell, StaticCell } from "./cell.js";
import { EditorLoader } from "./editor.js";
import { Expression } from "./expression.js";
import { DependencyGraph } from "./graph.js";
import { insertWork, resolveLinks } from "./notebook.js";
import { Scheduler } from "./scheduler.js";
import { Session } from "./session.js";
import { Toolbar } from "./toolbar.js";
import { WrittenAnswer } from "./written-answer.js";

/**
 * @param {import("../main.js").Manifest} manifest
 * @param {string} pageName
 * @param {import("../work/store.js").WorkStore} store
 * @param {import("../python/client.js").PythonClient} python
 * @returns {{nodes: object[], scheduler: Scheduler}}
 */
export function startPage(manifest, pageName, store, python) {
  const data = JSON.parse(document.querySelector("script.live-data").textContent);
  const context = { pageName, store, editorLoader: new EditorLoader(manifest) };
  python.pageFiles = data.files;
  const nodes = [];
  const graph = new DependencyGraph(nodes);
  createNodes(nodes, graph, data, context);
  const cells = nodes.filter((node) => node instanceof Cell);
  const editables = [...cells, ...createWrittenAnswers(data, context)];
  const handInElement = document.querySelector("article .live-hand-in");
  if (handInElement) editables.push(new HandIn(handInElement, data.exercises, context));

  const toolbarElement = document.querySelector(".live-page");
  reattachEdits(cells, editables, context);
  for (const editable of editables) editable.load();
  listDetachedWork(toolbarElement, editables, context);

  let toolbar;
  const session = new Session(python, graph);
  const scheduler = new Scheduler(nodes, graph, session, (summary) => toolbar?.show(summary));
  context.scheduler = scheduler;
  if (cells.length) {
    toolbar = new Toolbar(toolbarElement, {
      // A figure is redrawn only if it is stale, since drawing may need a download.
      runAll: () => scheduler.run(cells.filter((cell) => !cell.isFigure)),
      resetAll: () => resetAll(cells, scheduler),
      update: () => scheduler.update(),
      stop: () => scheduler.stop(),
    });
  }
  scheduler.refresh();

  toolbarElement.querySelector("a[download]")?.addEventListener("click", (event) => {
    event.preventDefault();
    downloadNotebook(event.currentTarget.href, toolbarElement, context);
  });
  // Follow the edits of other tabs, or this one would overwrite them.
  store.subscribe((page, id) => {
    const editable = editables.find((item) => page === pageName && item.id === id);
    editable?.load();
    if (editable instanceof Cell) scheduler.noteEdit(editable);
  });
  preventZoomOnFocus();
  return { nodes, scheduler };
}

/** Append the page's cells and values to `nodes`, and give their names to `graph`. */
function createNodes(nodes, graph, data, context) {
  let number = 0;
  for (const element of document.querySelectorAll(
    "article [data-cell-id], article [data-expression-id]",
  )) {
    const { cellId, expressionId } = element.dataset;
    const { names, ...details } = data.nodes[cellId ?? expressionId];
    const options = { element, index: nodes.length, ...details };
    if (cellId === undefined) {
      element.id ||= expressionId; // for links to an error
      nodes.push(new Expression(options));
    } else if (details.isStatic) {
      nodes.push(new StaticCell(options));
    } else if (element.classList.contains("tag_marking")) {
      nodes.push(new MarkingCell(options));
    } else {
      number += 1;
      nodes.push(new Cell({ ...options, number }, context));
    }
    graph.setNames(nodes.at(-1).original, names);
  }
}

function createWrittenAnswers(data, context) {
  const exercises = data.exercises.filter((exercise) => exercise.textId);
  return exercises.flatMap(({ label, textId }) => {
    const element = document.getElementById(label);
    return element ? [new WrittenAnswer(element, textId, context)] : [];
  });
}

/** Return the page's records whose id is no longer on the page. */
function findDetachedWork(editables, { store, pageName }) {
  const ids = new Set(editables.map((editable) => editable.id));
  return store.list().filter(({ page, id }) => page === pageName && !ids.has(id));
}

/** Move an edit whose id has gone to the cell that has the code it began from. */
function reattachEdits(cells, editables, context) {
  const { store, pageName } = context;
  const isFree = (cell) => {
    const { text, history } = store.get(pageName, cell.id);
    return text === null && !history.length;
  };
  for (const { id, record } of findDetachedWork(editables, context)) {
    const cell = cells.find((candidate) => candidate.base === record.base && isFree(candidate));
    if (cell && store.set(pageName, cell.id, record)) store.remove(pageName, id);
  }
}

function listDetachedWork(toolbarElement, editables, context) {
  const items = [];
  for (const { page, id, record } of findDetachedWork(editables, context)) {
    const texts = record.text === null ? record.history : [...record.history, record.text];
    if (texts.length) items.push(createTextList(id, texts, () => context.store.remove(page, id)));
  }
  if (!items.length) return;
  const summary = createElement("summary", {}, "Your work in cells that this page no longer has");
  const details = createElement("details", { className: "live-detached" }, summary, ...items);
  toolbarElement.append(details);
}

function resetAll(cells, scheduler) {
  const edited = cells.filter((cell) => cell.isEdited);
  const answerCount = edited.filter((cell) => cell.isAnswer).length;
  const question =
    `Reset ${formatCount(edited.length, "edited cell")} on this page, including ` +
    `${formatCount(answerCount, "answer")}? Each will have an Undo reset button.`;
  if (edited.length && !confirm(question)) return;
  scheduler.stop();
  for (const cell of edited) cell.reset();
}

async function downloadNotebook(href, toolbarElement, { store, pageName }) {
  toolbarElement.querySelector(".live-message")?.remove();
  try {
    const notebook = await fetchJson(href);
    resolveLinks(notebook, new URL("../", href).href);
    insertWork(notebook, store.getTexts(pageName));
    const fileName = decodeURIComponent(href.split("/").at(-1));
    downloadFile(fileName, JSON.stringify(notebook, null, 1), "application/x-ipynb+json");
  } catch (error) {
    const text = `The notebook could not be downloaded: ${error.message}.`;
    toolbarElement.append(
      createElement("span", { className: "live-message", role: "alert" }, text),
    );
  }
}

/** iOS zooms in on a focused field with small type. With this setting, pinching still works there. */
function preventZoomOnFocus() {
  if (!CSS.supports("-webkit-touch-callout", "none")) return;
  for (const meta of document.querySelectorAll("meta[name=viewport]")) {
    meta.content += ", maximum-scale=1";
  }
}
