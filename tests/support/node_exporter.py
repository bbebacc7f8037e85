"""What the real node_exporter makes of a folder of text files."""

import socket
import subprocess
import time

import pytest
import requests

from tests.environment import unpacked


def scraped(folder):
    with socket.socket() as holder:  # stays bound, so that no other test gets the port meanwhile
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return _scraped_at(f"127.0.0.1:{holder.getsockname()[1]}", folder)


def _scraped_at(address, folder):
    program = unpacked("prometheus-node-exporter") / "usr/bin/prometheus-node-exporter"
    only_files = ["--collector.disable-defaults", "--collector.textfile", f"--collector.textfile.directory={folder}"]
    with subprocess.Popen([program, f"--web.listen-address={address}", *only_files], stderr=subprocess.DEVNULL) as run:
        try:
            for _ in range(600):
                try:
                    lines = requests.get(f"http://{address}/metrics", timeout=60).text.splitlines()
                    return {
                        series: float(value)
                        for series, _, value in (line.rpartition(" ") for line in lines if line[0] != "#")
                    }
                except requests.ConnectionError:
                    time.sleep(0.1)
            pytest.fail("node_exporter did not start")
        finally:
            run.kill()
