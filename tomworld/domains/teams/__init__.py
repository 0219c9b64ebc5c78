"""Team allocations in the form of MuSR (Sprague et al., 2024): who should do what?"""
