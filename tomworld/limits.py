"""Input past these limits is refused at once. All are well above real use."""

MAX_FILE_BYTES = 256 * 2**20
"""A file that is read whole. JSON Lines is read a line at a time, and may be of any size."""
MAX_LINE_BYTES = 64 * 2**20
MAX_ACTIONS = 5_000
MAX_PEOPLE = 60
MAX_THINGS = 500
"""Of each sort in one story: rooms, containers, objects, states and topics."""
MAX_ORDER = 8
MAX_QUESTIONS = 100_000
"""For one story. The count grows as people ** order."""
MAX_NAME_LENGTH = 300
