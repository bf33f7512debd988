// Shows a page in the current tab without navigating, so that tests can share one Python start.
async ([url, isHidden]) => {
  const baseUrl = new URL(".", document.querySelector("script[data-page]").src).href;
  const manifest = { ...(await (await fetch(`${baseUrl}manifest.json`)).json()), baseUrl };
  const importModule = (path) => import(`${baseUrl}${manifest.app}${path}`);
  const { startPage } = await importModule("page/page.js");
  const { PythonClient } = await importModule("python/client.js");
  const { WorkStore } = await importModule("work/store.js");

  if (document.querySelector(".live-page[data-busy]")) window.livePage.scheduler.stop();
  const source = new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
  for (const image of source.querySelectorAll("img")) {
    image.src = new URL(image.getAttribute("src"), url);
  }
  for (const box of source.querySelectorAll(".dropdown")) {
    box.classList.add("toggle-shown"); // the script that folds boxes runs only when a page loads
  }
  document.querySelector("article").style.display = isHidden ? "none" : "";
  document.querySelector("article").innerHTML = source.querySelector("article").innerHTML;
  delete document.documentElement.dataset.lazyLayout; // or a block out of view has no innerText
  scrollTo(0, 0);
  localStorage.clear();

  window.python ??= new PythonClient(manifest);
  const store = new WorkStore(new URL("../../", baseUrl).pathname);
  const pageName = source.querySelector("script[data-page]").dataset.page;
  window.livePage = startPage(manifest, pageName, store, window.python);
};
