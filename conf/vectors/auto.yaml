# warm for a corpus of under 20M tokens or when `path` is given, else word2vec, which the papers'
# pattern encoders join with published vectors.
source: auto
path: null
pipeline: en_core_web_lg
# null scales with the corpus, or with the machine.
min_count: null
epochs: null
subsample: null
workers: null
