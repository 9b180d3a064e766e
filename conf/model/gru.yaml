# @package _global_
defaults: [/grain/patterns, _self_]
lr: 1.0e-4  # a higher one loses the sum that it starts as
model:
  name: gru
optimizer:
  steps: 500
