"""Throwaway certificates, made by openssl."""

import ssl

from tests.environment import run


class Authority:
    def __init__(self, folder):
        self.folder = folder
        self.cert, self._key = self._make("ca")

    def issue(self, name, alternative_names=None):
        """The paths of a certificate and of its key."""
        names = ["-addext", f"subjectAltName={alternative_names}"] if alternative_names else []
        return self._make(name, "-CA", self.cert, "-CAkey", self._key, "-addext", "basicConstraints=CA:FALSE", *names)

    def server_context(self, name, alternative_names):
        """It demands a client certificate of this authority."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self.issue(name, alternative_names))
        context.load_verify_locations(self.cert)
        context.verify_mode = ssl.CERT_REQUIRED
        return context

    def _make(self, name, *options):
        cert, key = str(self.folder / f"{name}.pem"), str(self.folder / f"{name}-key.pem")
        new = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]
        run("openssl", "req", *new, "-subj", f"/CN={name}", "-out", cert, "-keyout", key, *options)
        return cert, key
