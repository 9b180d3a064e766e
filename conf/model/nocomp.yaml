# @package _global_
defaults: [/grain/patterns, _self_]
model:
  name: nocomp
lr: 0.02
