from hmmc.text.segmenter import Segmenter

class Cutter:
    def __init__(self, segmenter: Segmenter) -> None: ...
