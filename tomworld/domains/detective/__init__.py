"""Detective puzzles: who could have known? The belief engine proves each answer."""
