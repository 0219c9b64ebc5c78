"""Story contexts: settings, with people, rooms and things that belong together."""

from tomworld.contexts.context import Context, Persona, Thing, builtin_contexts, read_contexts

__all__ = ["Context", "Persona", "Thing", "builtin_contexts", "read_contexts"]
