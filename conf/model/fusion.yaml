# @package _global_
defaults: [/grain/pairs, /grain/backbone, _self_]
model:
  _target_: relatum.pairs.recipes.fusion.Fusion
  name: fusion
  unscored_weight: 0.4
  lexnet:  # how the other half is trained; lr and optimizer are the backbone's
    lr: 0.002
    batch_size: 100
    decay: false
    steps: 4000
    patience: 300
