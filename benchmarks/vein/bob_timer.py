"""Time bob.bio.vein. speed.py runs this with the Python of that package's own environment."""

import json
import sys
import time

import numpy as np
from bob.bio.vein.algorithm import MiuraMatch
from bob.bio.vein.extractor import MaximumCurvature

regions = np.load(sys.argv[1])
# The same reach as `ridge`, an eighth of the region each way, though at one turn and size only.
extractor, matcher = MaximumCurvature(sigma=3), MiuraMatch(ch=16, cw=16)
inputs = list(zip(regions["pixels"].astype(float), regions["valid"], strict=True))

start = time.process_time()
patterns = [extractor(each) for each in inputs]
extracted = time.process_time()
scores = [matcher.score(first, second) for first in patterns for second in patterns]
matched = time.process_time()
print(json.dumps([(extracted - start) / len(patterns), (matched - extracted) / len(scores)]))
