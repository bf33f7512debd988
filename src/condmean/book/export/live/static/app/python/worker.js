// Pyodide and condmean's kernel, off the main thread, so that no cell can freeze the page.
import { fetchJson, resolveSitePath } from "../http.js";
import { fetchBytes, fetchBytesSync, importModule, monitorDownloads } from "./downloads.js";
import { enableLazyArchives, installArchive, mountCourseFiles, writeFile } from "./installation.js";

const ENVIRONMENT = {
  PYTHONHASHSEED: "0",
  MPLBACKEND: "module://condmean._runtime.figure_backend",
};

/** @type {import("../main.js").Manifest} */
let manifest;
let pyodide;
let kernel;
let mountedFiles; // as JSON
let downloadError; // of a package that a cell imported, which is no error of that cell
const unwrittenFiles = []; // those that arrived before Python had started
const prefetchedArchives = new Map(); // by name, until a cell imports them

const post = (type, value) => postMessage({ type, value });
const resolveUrl = (path) => new URL(path, manifest.baseUrl).href;
const getDistributionUrl = () => new URL(manifest.distribution, resolveUrl("../../")).href;

function loadWithProgress(name, task) {
  post("progress", `Loading ${name}…`);
  return monitorDownloads(task, (megabytes) => {
    post("progress", `Loading ${name}: ${megabytes} MB…`);
  });
}

/** Load Pyodide from the site if it is there, and otherwise from the distribution. */
async function loadInterpreter() {
  const indexURL = manifest.runtime ? resolveUrl(manifest.runtime) : getDistributionUrl();
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    importModule(`${indexURL}pyodide.mjs`),
    importModule(`${indexURL}pyodide.asm.mjs`),
  ]);
  return loadPyodide({
    indexURL,
    createPyodideModule,
    packageBaseUrl: getDistributionUrl(),
    packages: manifest.runtime ? [] : ["numpy", "sympy"],
    env: ENVIRONMENT,
  });
}

/** Return the URL of the archive "sympy" or "matplotlib", or null if the site lacks it. */
function getArchiveUrl(name) {
  const paths = {
    sympy: manifest.runtime && `${manifest.runtime}sympy.zip`,
    matplotlib: manifest.matplotlib,
  };
  return paths[name] && resolveUrl(paths[name]);
}

/** Return the archive that an import in Python is waiting for, if it can be downloaded. */
function readArchive(name) {
  const url = getArchiveUrl(name);
  if (!url) return undefined;
  post("progress", `Loading ${name}…`);
  try {
    return prefetchedArchives.get(name) ?? fetchBytesSync(url);
  } catch (error) {
    downloadError = error;
    return undefined;
  } finally {
    prefetchedArchives.delete(name);
    post("progress", "Running…");
  }
}

async function startKernel(archiveNames) {
  const prefetches = archiveNames.filter(getArchiveUrl).map(async (name) => {
    prefetchedArchives.set(name, await fetchBytes(getArchiveUrl(name)));
  });
  const [interpreter, library, numpy] = await Promise.all([
    loadInterpreter(),
    fetchBytes(resolveUrl(manifest.library)),
    manifest.runtime && fetchBytes(resolveUrl(`${manifest.runtime}numpy.zip`)),
    ...prefetches,
  ]);

  pyodide = interpreter;
  installArchive(pyodide, "condmean", library);
  if (numpy) {
    installArchive(pyodide, "numpy", numpy);
    pyodide.loadedPackages.numpy = "default channel"; // or matplotlib would download its own
  }
  enableLazyArchives(pyodide, readArchive);
  const { Kernel } = pyodide.pyimport("condmean._runtime.kernel");
  kernel = Kernel("condmean.plots", (text) => post("print", text));
}

function runRequest(request) {
  const result = JSON.parse(kernel.run_json(JSON.stringify(request)));
  if (downloadError) throw downloadError;
  result.lacksMatplotlib = result.outputs.some(
    ({ ename, evalue }) => ename === "ModuleNotFoundError" && evalue.includes("'matplotlib'"),
  );
  return result;
}

/** Load matplotlib from the distribution, which Pyodide verifies against its lock file. */
async function loadDistributedMatplotlib() {
  try {
    await loadWithProgress("matplotlib", () => pyodide.loadPackage("matplotlib"));
  } catch (error) {
    console.warn(error);
  }
  return "matplotlib" in pyodide.loadedPackages;
}

/** Download and mount the data files and modules of an instructor's page. */
async function mountPageFiles({ directory, sitePaths }) {
  const downloads = Object.entries(sitePaths).map(async ([path, sitePath]) => [
    path,
    await fetchBytes(resolveSitePath(sitePath, manifest)),
  ]);
  mountCourseFiles(pyodide, directory, await Promise.all(downloads));
}

const methods = {
  /** @param {string[]} archiveNames The archives to download together with Python. */
  async start(archiveNames) {
    if (!kernel) await loadWithProgress("Python", () => startKernel(archiveNames));
  },

  /** @param {string[]} sources */
  analyze: (sources) => JSON.parse(kernel.analyze_json(JSON.stringify(sources))),

  /** @param {object} request The fields of `Request` in condmean/_runtime/kernel.py. */
  async run(request) {
    const result = runRequest(request);
    if (result.lacksMatplotlib && (await loadDistributedMatplotlib())) return runRequest(request);
    return result;
  },
};

/** Return whether the site has been republished since the page loaded. */
async function isManifestOutdated() {
  try {
    const published = await fetchJson(resolveUrl(`manifest.json?t=${Date.now()}`));
    return ["version", "runtime", "matplotlib"].some((key) => published[key] !== manifest[key]);
  } catch {
    return false;
  }
}

async function describeFailure(error) {
  if (await isManifestOutdated()) {
    return "The site has been updated. Reload the page to run the cells: your work is kept.";
  }
  const lines = String(error.message ?? error)
    .trim()
    .split("\n");
  const summary = kernel && !downloadError ? "Python crashed" : "Python could not be loaded";
  return `${summary} (${lines.at(-1)}). Run the cell to try again.`;
}

self.onmessage = async ({ data }) => {
  manifest = data.manifest;
  try {
    unwrittenFiles.push(...data.files);
    if (kernel) {
      for (const [path, bytes] of unwrittenFiles.splice(0)) writeFile(pyodide, path, bytes);
    }
    if (kernel && data.pageFiles && mountedFiles !== JSON.stringify(data.pageFiles)) {
      await mountPageFiles(data.pageFiles);
      mountedFiles = JSON.stringify(data.pageFiles);
    }
    post("result", await methods[data.method](data.argument));
  } catch (error) {
    console.warn(error);
    post("failure", await describeFailure(error));
  }
};
