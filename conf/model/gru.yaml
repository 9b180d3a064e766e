# @package _global_
defaults: [/grain/patterns, _self_]
lr: 3.0e-4  # low, as it starts from a sum
model:
  name: gru
optimizer:
  steps: 500
