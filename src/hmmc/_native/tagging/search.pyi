from hmmc._native.tagging.tables import Tables

class Workspace:
    def __init__(self, tables: Tables, slack: float, beam: float, max_nodes: int) -> None: ...
