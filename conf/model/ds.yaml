# @package _global_
defaults: [/grain/pairs, _self_]
model:
  _target_: relatum.pairs.recipes.linear_svm.LinearSvm
  name: ds
  paths: false
