"""Serve a site on the loopback interface."""

from __future__ import annotations

import errno
import io
import sys
import traceback
import uuid
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import BinaryIO, cast, override

from condmean.book.pages import BookError

DEFAULT_PORT = 8000
MAX_PORT = 65535
BUILD_ID_URL = "/.condmean-build"
# The server adds this to its responses. It is in no file, so it cannot be published.
RELOAD_SCRIPT = """<script>
setInterval(async () => {{
  const response = await fetch("{url}").catch(() => null);
  if (response?.ok && (await response.text()) !== "{build_id}") location.reload();
}}, 250);
</script>"""


class SiteRequestHandler(SimpleHTTPRequestHandler):
    """Serves static files without caching or logging."""

    # Windows takes MIME types from its registry, where scripts are often text/plain.
    extensions_map = {  # noqa: RUF012
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }

    @override
    def send_head(self) -> io.BytesIO | BinaryIO | None:
        build_id = cast(SiteServer, self.server).build_id
        if build_id is None:
            return super().send_head()
        if self.path == BUILD_ID_URL:
            return self._send_content(build_id.encode(), "text/plain")
        location = self.translate_path(self.path)
        path = Path(location, "index.html") if location.endswith("/") else Path(location)
        is_page = path.suffix == ".html" and "_downloads" not in path.parts
        if is_page and path.is_file():
            script = RELOAD_SCRIPT.format(url=BUILD_ID_URL, build_id=build_id)
            return self._send_content(path.read_bytes() + script.encode(), "text/html")
        del self.headers["If-Modified-Since"]  # two builds may end within one second
        return super().send_head()

    def _send_content(self, content: bytes, content_type: str) -> io.BytesIO:
        """Send the headers of a generated response, and return its body."""
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return io.BytesIO(content)

    @override
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a reload shows the rebuilt page
        super().end_headers()

    @override
    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, so that the site's URL stays visible in the terminal."""


class SiteServer(ThreadingHTTPServer):
    """A server that cannot bind a port on which another one listens."""

    allow_reuse_port = False
    request_queue_size = 128  # with the default of 5, a browser's connections wait for a retry
    build_id: str | None = None  # pages reload when it changes; None adds no script to them

    def reload_pages(self) -> None:
        """Make every open page reload itself."""
        self.build_id = uuid.uuid4().hex

    @override
    def handle_error(self, request: object, client_address: object) -> None:
        """Print the traceback of a failed request, unless the browser abandoned that request."""
        if not isinstance(sys.exception(), ConnectionError):
            traceback.print_exc()

    @override
    def server_bind(self) -> None:
        # On Windows, SO_REUSEADDR binds a busy port. Elsewhere it only skips TIME_WAIT.
        self.allow_reuse_address = sys.platform != "win32"
        super().server_bind()


def create_server(site_directory: Path, port: int | None = None) -> SiteServer:
    """Bind a server to ``port``. If that is None, use ``DEFAULT_PORT`` or else any free port."""
    if port is not None and not 0 <= port <= MAX_PORT:
        raise BookError(f"--port must be between 0 and {MAX_PORT}, got {port}")
    handler = partial(SiteRequestHandler, directory=str(site_directory))
    try:
        return SiteServer(("127.0.0.1", DEFAULT_PORT if port is None else port), handler)
    except OSError as error:
        # Windows reports a reserved or exclusively bound port as EACCES.
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        if port is None:
            return create_server(site_directory, 0)
        raise BookError(f"port {port} is in use or reserved. Change or omit --port") from None
