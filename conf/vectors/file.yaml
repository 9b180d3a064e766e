# A GloVe, word2vec or fastText text file, at its own width.
defaults: [auto, _self_]
source: published
pipeline: null
