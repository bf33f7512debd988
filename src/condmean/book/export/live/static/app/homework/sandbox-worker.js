// The worker of a Sandbox. It runs from a data: URL, so every file is passed to it as a Blob.

const ENVIRONMENT = { PYTHONHASHSEED: "0", MPLBACKEND: "agg" };
const INDEX_URL = "https://sandbox.invalid/"; // never requested: `fetch` is replaced below

async function startPython({ files, dataFiles, directory }) {
  const reader = new FileReaderSync();
  const readBytes = (blob) => blob && reader.readAsArrayBuffer(blob);
  const importModule = (name) =>
    import(reader.readAsDataURL(new Blob([files[name]], { type: "text/javascript" })));
  const nativeFetch = self.fetch;
  self.fetch = async (url) => {
    const headers = { "Content-Type": "application/wasm" };
    return new Response(files[String(url).replace(INDEX_URL, "")], { headers });
  };
  const { loadPyodide } = await importModule("pyodide.mjs");
  const { default: createPyodideModule } = await importModule("pyodide.asm.mjs");
  const pyodide = await loadPyodide({ indexURL: INDEX_URL, createPyodideModule, env: ENVIRONMENT });
  self.fetch = nativeFetch;

  const { enableLazyArchives, installArchive, mountCourseFiles } =
    await importModule("installation.js");
  const readArchive = (name) => readBytes(files[`${name}.zip`]);
  for (const name of ["numpy", "condmean"]) installArchive(pyodide, name, readArchive(name));
  enableLazyArchives(pyodide, readArchive);
  const courseFiles = Object.entries(dataFiles).map(([path, blob]) => [path, readBytes(blob)]);
  mountCourseFiles(pyodide, directory, courseFiles);
  return pyodide.pyimport("condmean.practice._homework").create_dispatcher();
}

self.onmessage = async ({ data: resources, ports: [port] }) => {
  const reportError = (error) => port.postMessage({ error: String(error.message).trim() });
  try {
    const callMethod = await startPython(resources);
    port.onmessage = ({ data: { method, parameters } }) => {
      try {
        port.postMessage({ result: callMethod(method, parameters) });
      } catch (error) {
        reportError(error);
      }
    };
    port.postMessage({ result: "ready" });
  } catch (error) {
    reportError(error);
  }
};
