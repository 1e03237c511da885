"""Position tags as functions of word boundaries.

An edge is the boundaries around a step's character as bits: bit 0 is the one after it, bit 1 the
one before it, and so on back. The decoder knows only edges, so a tag set costs it nothing.
"""


class TagSet:
    def __init__(self, inner: tuple[str, ...], marks_ends: bool, n_edges: int) -> None:
        self.inner = inner  # the tags of a word's first, second, ... character; the last repeats
        self.marks_ends = marks_ends  # whether a word's last character is E, or S if it is alone
        self.n_edges = n_edges  # enough bits to tell three tags in a row
        self.names = (*inner, "E", "S") if marks_ends else inner

    def position(self, edge: int) -> int:
        """How far into its word the character is, as far as the tags tell."""
        last = len(self.inner) - 1
        return next((back for back in range(last) if edge >> (back + 1) & 1), last)

    def tag(self, edge: int) -> int:
        if self.marks_ends and edge & 1:
            return len(self.inner) + (self.position(edge) == 0)
        return self.position(edge)

    def recent_tags(self) -> list[list[int]]:
        """For each edge: its character's tag, the one before, and the one before that."""
        return [[self.tag(edge >> back) for edge in range(self.n_edges)] for back in range(3)]

    def opening(self, edge: int) -> int:
        """Which two tags the step chooses between. The tag before it settles that."""
        return self.position(edge) if self.marks_ends else 0


TAG_SETS = {
    "bmes": TagSet(("B", "M"), True, 16),
    "bi": TagSet(("B", "I"), False, 16),
    "six": TagSet(("B", "B2", "B3", "M"), True, 64),
}
