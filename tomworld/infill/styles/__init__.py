"""The ways to tell a story: as prose, with dialogue, or softly, by implication."""
