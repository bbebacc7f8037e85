"""The set-up behind make demo and make test."""

from tests.environment import uv_settings


def test_uv_gets_the_mirror_and_the_certificates_of_pip():
    settings = uv_settings(":env:.index-url='https://b/'\nglobal.index-url='https://a/'\nglobal.cert='/site.pem'\n")
    assert (settings["UV_DEFAULT_INDEX"], settings["SSL_CERT_FILE"]) == ("https://b/", "/site.pem")


def test_uv_trusts_the_certificates_of_the_system():
    assert uv_settings("")["UV_SYSTEM_CERTS"] == "true"
