# @package _global_
defaults: [/grain/patterns, _self_]
model:
  name: nocomp
lr: 0.02
trainer:
  max_epochs: 5
