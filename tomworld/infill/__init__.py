"""Story contexts, narration and its verification."""

from tomworld.infill.verifier.judges import DEFAULT_JUDGE, Choice, Judge, load_judge

DEFAULT_NARRATOR = "local/HuggingFaceTB/SmolLM2-360M-Instruct"

__all__ = ["DEFAULT_JUDGE", "DEFAULT_NARRATOR", "Choice", "Judge", "load_judge"]
