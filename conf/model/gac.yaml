# @package _global_
defaults: [/grain/patterns, _self_]
model:
  name: gac
optimizer:
  steps: 500  # its similarities get no better after this, though its loss does
