# @package _global_
lr: 0.001  # unused: the cost and gamma are cross-validated
features: embeddings
model:
  _target_: relatum.sentences.recipes.svm.Svm
  grain: sentences
  name: svm
