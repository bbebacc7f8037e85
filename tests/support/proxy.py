"""A loopback proxy in front of one lab service, through which a test breaks chosen requests."""

import http.client
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

DROP = None


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes
    upstream: str

    def forward(self):
        """The real service's status and JSON."""
        return self.forward_whole()[:2]

    def forward_whole(self):
        """With the header in which Keystone gives a token."""
        connection = http.client.HTTPConnection(self.upstream, timeout=60)
        try:
            connection.request(self.method, self.path, self.body, self.headers)
            response = connection.getresponse()
            content = response.read()
            headers = {name: value for name, value in response.getheaders() if name.lower() == "x-subject-token"}
            return response.status, json.loads(content) if content else None, headers
        finally:
            connection.close()


class Proxy:
    """`handle` takes a Request, and gives a status and JSON, or DROP to close the connection without an answer.

    Headers may follow as a third item. Bytes in place of JSON are sent as they are.
    """

    def __init__(self, service_url, handle):
        target = urlsplit(service_url)

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                answer = handle(Request(self.command, self.path, dict(self.headers), body, target.netloc))
                if answer is not DROP:
                    status, content, headers = (*answer, {})[:3]
                    if not isinstance(content, bytes):
                        content = b"" if content is None else json.dumps(content).encode()
                    self.send_response_only(status)
                    usual = {"Date": self.date_time_string(), "Content-Type": "application/json"}
                    for name, value in (usual | headers).items():
                        self.send_header(name, value)
                    self.send_header("Content-Length", str(len(content)))
                    self.end_headers()
                    self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}{target.path}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
