# @package _global_
lr: 0.001
features: full
model:
  grain: sentences
  name: ranking
  hidden: 512
  dropout: 0.5
optimizer:
  batch_size: 100
trainer:
  max_epochs: 15
