"""Murder mysteries in the form of MuSR (Sprague et al., 2024): means, motive and opportunity."""
