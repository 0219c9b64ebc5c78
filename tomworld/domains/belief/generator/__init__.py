"""Random stories that meet the requirements, and edits to them."""
