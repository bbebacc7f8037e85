"""Cinder's own test driver, which stores nothing, with volumes that several servers can share."""

from cinder.tests import fake_driver


class LabDriver(fake_driver.FakeLoggingVolumeDriver):
    def _update_volume_stats(self):
        super()._update_volume_stats()
        self._stats["pools"][0]["multiattach"] = True
