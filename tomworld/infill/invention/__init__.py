"""Story contexts that a model invents."""
