# @package _global_
# Takase, Okazaki and Inui (2016), Composing Distributed Representations of Relational Patterns.
defaults:
  - override /vectors: word2vec

lr: 0.025
model:
  hold_out: relpatsim
vectors:
  subsample: 1.0e-5
optimizer:
  algorithm: sgd
  decay: true
  weight_decay: 0.0
  batch_size: 16  # guessed: the paper steps once per occurrence
trainer:
  max_epochs: 3  # guessed

experiment:
  name: takase2016
  task: similarity
  published:  # Table 1: Spearman's ρ at dim=500, on 2B words of ukWaC
    relpatsim: {nocomp: 0.215, add: 0.340, lstm: 0.336, gru: 0.356, rnn: 0.362, gac: 0.370}

hydra:
  sweeper:
    params:
      model: add,nocomp,rnn,lstm,gru,gac
      dim: 100,200,300,400,500
      lr: 0.025,0.0025,0.00025
