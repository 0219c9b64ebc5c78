"""Public sets: read as published, replayed through the engine, and audited."""

from tomworld.importers.audit_report import audit
from tomworld.importers.formats import import_records

__all__ = ["audit", "import_records"]
