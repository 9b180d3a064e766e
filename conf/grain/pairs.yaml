# @package _global_
lr: 0.001
model:
  grain: pairs
  words: true
  paths: true
  hidden: false
  svm: false
  interactions: false  # add x·y and |x−y| to the features
  dropout: 0.2  # of each component of a path's nodes
  max_paths: 100  # a larger bag keeps its most frequent paths
  min_pairs: null  # distinct pairs that a path needs; null scales with the corpus
optimizer:
  batch_size: 100
  decay: false
  patience: 4
trainer:
  max_epochs: 20
