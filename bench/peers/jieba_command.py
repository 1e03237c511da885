"""jieba's command line."""

import sys

SEGMENT = [sys.executable, "-X", "utf8", "-m", "jieba", "--quiet", "--delimiter", " ", "--"]
