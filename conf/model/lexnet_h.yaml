# @package _global_
defaults: [/grain/pairs, _self_]
model:
  name: lexnet_h
  hidden: true
