"""A throw-away certificate authority."""

from pathlib import Path

from tools.harness.processes import Process


class Certificates:
    """A new authority, and a certificate from it that is valid for the name localhost alone."""

    def __init__(self, folder: Path) -> None:
        self.authority = folder / "authority.pem"
        self.certificate = folder / "server.pem"
        self.key = folder / "server.key"
        authority_key = folder / "authority.key"
        request = ("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-days", "7")
        Process(
            *request,
            *("-subj", "/CN=Postrider test authority"),
            *("-keyout", authority_key, "-out", self.authority),
        ).check()
        Process(
            *request,
            *("-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"),
            *("-addext", "basicConstraints=CA:FALSE"),
            *("-CA", self.authority, "-CAkey", authority_key),
            *("-keyout", self.key, "-out", self.certificate),
        ).check()
