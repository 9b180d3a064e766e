# @package _global_
defaults: [/grain/patterns, _self_]
model:
  _target_: relatum.patterns.recipes.DistilledEncoder
  name: gac_distilled
  teachers:
    encoder: sentence-transformers/all-mpnet-base-v2
    entailment: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
    patterns: 60000  # the corpus's most frequent
    pairs: 120000  # of near neighbours, for the entailment model; most of the time goes here
  retention: 0.02  # the weight of the encoder's lesson during the entailment model's
optimizer:
  batch_size: 512
  steps: 1000  # for each teacher
  warm_up: 0.05
