// Downloads in the worker. They use only GET, and ignore the MIME type that the host sends.
import { createHttpError, fetchChecked } from "../http.js";

const nativeFetch = fetch.bind(self);
const nativeInstantiateStreaming = WebAssembly.instantiateStreaming;

/** Return the contents of `url` as an ArrayBuffer. */
export async function fetchBytes(url) {
  const response = await fetchChecked(url);
  return response.arrayBuffer();
}

/** Return the contents of `url` synchronously, since a Python import cannot await. */
export function fetchBytesSync(url) {
  const request = new XMLHttpRequest();
  request.responseType = "arraybuffer";
  request.open("GET", url, false);
  request.send();
  if (request.status !== 200) throw createHttpError(url, request.status);
  return request.response;
}

/** Import the module at `url`, which a browser would refuse under a wrong MIME type. */
export async function importModule(url) {
  const blob = new Blob([await fetchBytes(url)], { type: "text/javascript" });
  return import(URL.createObjectURL(blob));
}

/**
 * Run `task`, report how much it has fetched, and reject as soon as one of its downloads fails.
 * Pyodide only logs a failed download or instantiation, and then waits for ever.
 * @template T
 * @param {() => Promise<T>} task
 * @param {(megabytes: number) => void} onProgress
 * @returns {Promise<T>}
 */
export async function monitorDownloads(task, onProgress) {
  const { promise: failure, reject } = Promise.withResolvers();
  let byteCount = 0;
  let isFinished = false;

  function countBytes(chunk) {
    const previousMegabytes = Math.floor(byteCount / 1e6);
    byteCount += chunk.length;
    const megabytes = Math.floor(byteCount / 1e6);
    if (megabytes > previousMegabytes && !isFinished) onProgress(megabytes);
  }

  self.fetch = async (url, options) => {
    try {
      const response = await nativeFetch(url, options);
      if (!response.ok) throw createHttpError(url, response.status);
      const counter = new WritableStream({ write: countBytes });
      response.clone().body.pipeTo(counter).catch(reject);
      return response;
    } catch (error) {
      reject(error);
      throw error;
    }
  };
  WebAssembly.instantiateStreaming = (response, imports) => {
    const instance = instantiateAnyType(response, imports);
    instance.catch(reject);
    return instance;
  };

  try {
    return await Promise.race([task(), failure]);
  } finally {
    isFinished = true;
    self.fetch = nativeFetch;
    WebAssembly.instantiateStreaming = nativeInstantiateStreaming;
  }
}

async function instantiateAnyType(pendingResponse, imports) {
  const response = await pendingResponse;
  // The browser caches compiled code only for the original response.
  if (response.headers.get("Content-Type") === "application/wasm") {
    return nativeInstantiateStreaming(response, imports);
  }
  return WebAssembly.instantiate(await response.arrayBuffer(), imports);
}
