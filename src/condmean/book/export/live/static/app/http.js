// Requests for the site's files, from the page or from a worker.

export function createHttpError(url, status) {
  return new Error(status === 404 ? `${url} is missing` : `${url} gave HTTP status ${status}`);
}

/** Return the response for `url`, or reject with an error that names it and the HTTP status. */
export async function fetchChecked(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw createHttpError(url, response.status);
  return response;
}

/** Return the JSON at `url` as it is now published. */
export async function fetchJson(url) {
  const response = await fetchChecked(url, { cache: "no-store" });
  return response.json();
}

/**
 * Return the URL of a file of the site.
 * @param {string} sitePath Its path from the site's root, not yet percent-encoded.
 * @param {import("./main.js").Manifest} manifest
 */
export function resolveSitePath(sitePath, manifest) {
  const encodedPath = sitePath.split("/").map(encodeURIComponent).join("/");
  return new URL(`../../${encodedPath}`, manifest.baseUrl);
}
