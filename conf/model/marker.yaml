# @package _global_
defaults: [/grain/backbone, _self_]
model:
  _target_: relatum.sentences.recipes.marker.Marker
  grain: sentences
  name: marker
  context: 12  # tokens kept before the first entity and after the second
  backbone:
    dropout: 0.1
optimizer:
  batch_size: 32
  steps: 900
