# @package _global_
defaults: [/grain/patterns, _self_]
lr: 0.01
model:
  name: gac
optimizer:
  steps: 500  # its similarities get no better after this, though its loss does
