# Trained on the corpus from scratch.
defaults: [auto, _self_]
source: word2vec
