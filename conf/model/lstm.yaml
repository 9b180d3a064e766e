# @package _global_
defaults: [/grain/patterns, _self_]
lr: 1.0e-3  # low, as it starts from a sum
model:
  name: lstm
optimizer:
  steps: 500
