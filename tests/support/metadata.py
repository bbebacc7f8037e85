"""A stand-in for Nova's metadata service. It checks a request as Nova does, and answers with the headers it got."""

import hashlib
import hmac
import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler


class MetadataServer:
    """Serves on a bound socket, which it owns, until its `with` block ends or close() is called.

    The answer is a JSON object of the headers, named in lower case and merged as WSGI merges them.
    `projects` maps the known instances to their projects; without it, every instance is known.
    `tls` is a server's SSLContext. A request for /held is answered once `release` is set.
    """

    def __init__(self, listening_socket, secret, *, projects=None, tls=None):
        self.secret, self.projects, self.requests = secret, projects, []
        self.holding, self.release = threading.Event(), threading.Event()
        self._listener, self._tls = listening_socket, tls
        listening_socket.listen(128)
        self.port = listening_socket.getsockname()[1]
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self.release.set()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()

    def status_for(self, path, headers):
        if path == "/":
            return 200
        instance, project, signature = map(headers.get, ("x-instance-id", "x-tenant-id", "x-instance-id-signature"))
        if None in (instance, project, signature):
            return 400
        if signature != hmac.new(self.secret.encode(), instance.encode(), hashlib.sha256).hexdigest():
            return 403
        return 200 if self.projects is None or self.projects.get(instance) == project else 404

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept(), daemon=True).start()

    def _serve(self, connection, peer):
        with suppress(OSError), connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with self._tls.wrap_socket(connection, server_side=True) if self._tls else connection as line:
                _Handler(line, peer, self)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        headers = {}
        for name, value in self.headers.items():
            name = name.lower().replace("_", "-")
            headers[name] = f"{headers[name]},{value}" if name in headers else value
        self.rfile.read(int(headers.get("content-length", 0)))
        self.server.requests.append({"path": self.path, "headers": headers, "peer": self.client_address})
        if self.path == "/held":
            self.server.holding.set()
            self.server.release.wait(30)
        body = json.dumps(headers).encode()
        self.send_response(self.server.status_for(self.path, headers))
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET

    def log_message(self, *arguments):
        pass
