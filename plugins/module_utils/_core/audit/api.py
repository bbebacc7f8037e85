"""All that plugins may use of the audit and the export."""

from .audit import AuditOptions, audit_cloud
from .export import ExportOptions, export_site
from .hosts import join_hosts

__all__ = ["AuditOptions", "ExportOptions", "audit_cloud", "export_site", "join_hosts"]
