# @package _global_
defaults: [/grain/pairs, _self_]
model:
  name: ds_h
  paths: false
  hidden: true
optimizer:
  patience: 1500  # it crosses a long plateau, and its steps are cheap
