"""What mysteries and team puzzles share: a library of evidence, and trees made from it."""
