from tests.evaluate.conftest import records, stories_file

__all__ = ["records", "stories_file"]
