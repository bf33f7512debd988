// A Python that can reach neither the network, nor the page, nor the site's storage.
//
// Its worker is started by a sandboxed frame, so it has an opaque origin of its own, and inherits
// the frame's content security policy. Every file that it needs is passed to it.
import { createElement } from "../dom.js";
import { fetchChecked, resolveSitePath } from "../http.js";

const START_TIMEOUT_SECONDS = 120;
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; worker-src data:";
const FRAME_SOURCE = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<script>
addEventListener("message", ({ data: { source, ...resources }, ports }) => {
  const worker = new Worker("data:text/javascript," + encodeURIComponent(source), { type: "module" });
  worker.postMessage(resources, ports);
}, { once: true });
</script>`;
const RUNTIME_FILE_NAMES = [
  ...["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"],
  ...["python_stdlib.zip", "numpy.zip", "sympy.zip"],
];

/** The running code did not finish, because of the timeout or a crash. */
export class InterruptionError extends Error {}

async function fetchBlob(url) {
  const response = await fetchChecked(url);
  return response.blob();
}

/** Download the files at `resolvePath` of the paths in `entries`, and return them by name. */
async function fetchFiles(entries, resolvePath) {
  const fetchEntry = async ([name, path]) => [name, await fetchBlob(resolvePath(path))];
  return Object.fromEntries(await Promise.all(entries.map(fetchEntry)));
}

/**
 * Download what a sandbox needs: its script, Python, and the data files of an assignment's page.
 * @param {import("../main.js").Manifest} manifest
 * @param {string} pageUrl
 */
export async function fetchSandboxResources(manifest, pageUrl) {
  const { baseUrl } = manifest;
  if (!manifest.runtime) {
    throw new Error("this site has no Python of its own. Install Node.js 26, and build it again");
  }
  const entries = RUNTIME_FILE_NAMES.map((name) => [name, manifest.runtime + name]);
  entries.push(["condmean.zip", manifest.library]);
  entries.push(["installation.js", `${manifest.app}python/installation.js`]);
  if (manifest.matplotlib) entries.push(["matplotlib.zip", manifest.matplotlib]);
  const script = await fetchBlob(new URL(`${manifest.app}homework/sandbox-worker.js`, baseUrl));

  const html = await (await fetchBlob(pageUrl)).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  const pageData = JSON.parse(page.querySelector("script.live-data").textContent);
  const { directory = "", sitePaths = {} } = pageData.files ?? {};
  return {
    source: await script.text(),
    files: await fetchFiles(entries, (path) => new URL(path, baseUrl)),
    dataFiles: await fetchFiles(Object.entries(sitePaths), (path) =>
      resolveSitePath(path, manifest),
    ),
    directory,
  };
}

/** The first call starts Python, and so does the first after a stop. Make one call at a time. */
export class Sandbox {
  #resources;
  #frame;
  #port;

  constructor(resources) {
    this.#resources = resources;
  }

  /**
   * Call a method of condmean/practice/_homework.py.
   * @param {string} method
   * @param {unknown[]} parameters
   * @param {number} timeoutSeconds It does not include the time that Python takes to start.
   * @throws {InterruptionError} Python is then stopped. Any other error is a failure to start.
   */
  async call(method, parameters, timeoutSeconds = START_TIMEOUT_SECONDS) {
    if (!this.#frame) await this.#start();
    this.#port.postMessage({ method, parameters: JSON.stringify(parameters) });
    try {
      return JSON.parse(await this.#receive(timeoutSeconds));
    } catch (error) {
      this.stop();
      throw new InterruptionError(error.message);
    }
  }

  /** Discard Python, with all its state. */
  stop() {
    this.#port?.close();
    this.#frame?.remove(); // terminates its worker
    this.#frame = undefined;
  }

  async #start() {
    const frame = createElement("iframe", { className: "live-sandbox", inert: true });
    frame.sandbox = "allow-scripts";
    frame.srcdoc = FRAME_SOURCE;
    const { port1, port2 } = new MessageChannel();
    const sendResources = () => frame.contentWindow.postMessage(this.#resources, "*", [port2]);
    frame.addEventListener("load", sendResources, { once: true });
    this.#frame = frame;
    this.#port = port1;
    document.body.append(frame);
    try {
      await this.#receive(START_TIMEOUT_SECONDS);
    } catch (error) {
      this.stop();
      throw new Error(`Python could not start: ${error.message}`);
    }
  }

  /** Return the text of the next message. A student's code may have sent it. */
  #receive(timeoutSeconds) {
    const { promise, resolve, reject } = Promise.withResolvers();
    const timeoutError = new Error(`it did not finish in ${timeoutSeconds} s`);
    const timer = setTimeout(() => reject(timeoutError), timeoutSeconds * 1000);
    this.#port.onmessage = ({ data }) => {
      if (typeof data?.result === "string") resolve(data.result);
      else
        reject(new Error(typeof data?.error === "string" ? data.error.slice(-300) : "no result"));
    };
    return promise.finally(() => clearTimeout(timer));
  }
}
