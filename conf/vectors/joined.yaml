# word2vec's vectors of the corpus, joined with published ones.
defaults: [auto, _self_]
source: joined
