# @package _global_
# What fusion and marker share.
lr: 1.0e-4
model:
  backbone:
    name: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli  # any text encoder of BERT's kind, by name or folder
    frozen: 0.25  # the share of the layers, from the bottom, that are not tuned
    dropout: 0.0
optimizer:
  batch_size: 64
  decay: true
  warm_up: 0.1
  steps: 400
  patience: null
trainer:
  max_epochs: null  # as many as come nearest to optimizer.steps
