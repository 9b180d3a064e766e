# @package _global_
lr: 0.002
features: full
model:
  _target_: relatum.sentences.recipes.ranking.Ranking
  grain: sentences
  name: ranking
  hidden: 512
  dropout: 0.5
optimizer:
  batch_size: 100
  steps: 900
trainer:
  max_epochs: null
