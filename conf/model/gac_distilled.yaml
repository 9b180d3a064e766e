# @package _global_
defaults: [/grain/patterns, _self_]
model:
  _target_: relatum.patterns.recipes.distilled.DistilledEncoder
  name: gac_distilled
  teachers:
    encoder: sentence-transformers/all-mpnet-base-v2
    entailment: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
    patterns: 60000  # the corpus's most frequent
    pairs: 120000  # of near neighbours, for the entailment model; most of the time goes here
    swapped_pairs: 30000  # with X and Y exchanged in the second
  more_text: []  # further corpora, whose commonest patterns are taught too
  max_words: null  # for a small model: keep this many words, in a byte a number
  retention: 0.005  # the weight of the encoder's lesson during the entailment model's
optimizer:
  batch_size: 512
  steps: 4000  # for the pairs
  warm_up: 0.05
