# docs/configuration.md explains every key.
defaults:
  - _self_
  - run_folders
  - corpus: sample
  - vectors: auto
  - data: auto
  - trainer: cpu
  - logger: wandb
  - model: gac
  - experiment: null

dim: 300
lr: null  # each model sets its own
seed: 0
encoder: null
features: null  # for sentence models
resume: null
experiment: null

optimizer:
  algorithm: adam
  batch_size: 100
  weight_decay: 0.0
  decay: true
  warm_up: 0.0
  steps: 3000
  patience: null

hydra:
  job:
    name: train
