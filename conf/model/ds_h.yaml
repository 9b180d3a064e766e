# @package _global_
defaults: [/grain/pairs, _self_]
model:
  name: ds_h
  paths: false
  hidden: true
