// Puts packages and files into Pyodide, for a page's worker and for the marking sandbox alike.
// It imports nothing, since the sandbox loads it from a data: URL.

const COURSE_DIRECTORY = "/course";
// The top-level modules of each archive that is installed only when a cell imports one of them.
const LAZY_MODULES = {
  sympy: "sympy mpmath",
  matplotlib:
    "matplotlib mpl_toolkits PIL contourpy cycler dateutil fontTools kiwisolver packaging pyparsing",
};

/** Make the modules of the zip file `bytes` importable. */
export function installArchive(pyodide, name, bytes) {
  if (name === "sympy") {
    // sympy has no extension module or data file, so it is imported from the archive.
    writeFile(pyodide, "/lib/sympy.zip", bytes);
    pyodide.pyimport("sys").path.append("/lib/sympy.zip");
  } else {
    const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
    pyodide.unpackArchive(bytes, "zip", { extractDir });
  }
}

/**
 * Install sympy and matplotlib when they are first imported. condmean must be installed.
 * @param {object} pyodide
 * @param {(name: string) => ArrayBuffer | undefined} readArchive Undefined if it is unavailable.
 */
export function enableLazyArchives(pyodide, readArchive) {
  const pendingNames = new Set(Object.keys(LAZY_MODULES));
  function installModule(moduleName) {
    const name = [...pendingNames].find((key) => LAZY_MODULES[key].split(" ").includes(moduleName));
    const bytes = name && readArchive(name);
    if (!bytes) return false;
    installArchive(pyodide, name, bytes);
    pendingNames.delete(name);
    return true;
  }
  const { LazyPackageFinder } = pyodide.pyimport("condmean._runtime.lazy_packages");
  pyodide.pyimport("sys").meta_path.append(LazyPackageFinder(installModule));
}

/** Write the ArrayBuffer `bytes` into Python's in-memory file system. */
export function writeFile(pyodide, path, bytes) {
  pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  pyodide.FS.writeFile(path, new Uint8Array(bytes), { canOwn: true });
}

/**
 * Write the data files and modules of an instructor's page, and enter the page's directory.
 * @param {object} pyodide
 * @param {string} directory
 * @param {Array<[string, ArrayBuffer]>} files Paths are relative to the course's directory.
 */
export function mountCourseFiles(pyodide, directory, files) {
  for (const [path, bytes] of files) writeFile(pyodide, `${COURSE_DIRECTORY}/${path}`, bytes);
  pyodide.FS.mkdirTree(`${COURSE_DIRECTORY}/${directory}`);
  pyodide.FS.chdir(`${COURSE_DIRECTORY}/${directory}`);
  pyodide.pyimport("sys").path.insert(0, pyodide.FS.cwd());
}
