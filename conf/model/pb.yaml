# @package _global_
defaults: [/grain/pairs, _self_]
model:
  name: pb
  words: false
