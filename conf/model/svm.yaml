# @package _global_
lr: 0.001  # unused: the cost and gamma are cross-validated
features: embeddings
model:
  grain: sentences
  name: svm
