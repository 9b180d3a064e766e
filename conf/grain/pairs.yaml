# @package _global_
lr: 0.002
model:
  _target_: relatum.pairs.recipes.lexnet.LexNet
  grain: pairs
  words: true
  paths: true
  hidden: false
  interactions: true  # add x·y and |x−y| to the features; false is the published model
  word_rate: null  # the word vectors' share of lr; null is 0.3, or 0 where the model is meant for new terms
  dropout: 0.2  # of each component of a path's nodes
  max_paths: 100  # a larger bag keeps its most frequent paths
  min_pairs: null  # distinct pairs that a path needs; null scales with the corpus
  unscored_weight: 0.2  # in the loss, of a label that the score leaves out
optimizer:
  batch_size: 100
  decay: false
  steps: 4000
  patience: 300
trainer:
  max_epochs: null  # as many as come nearest to optimizer.steps
