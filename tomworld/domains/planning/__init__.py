"""Planning tasks: the model has to bring beliefs about, and the engine replays its plan."""
