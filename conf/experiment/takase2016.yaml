# @package _global_
# Takase, Okazaki and Inui (2016), Composing Distributed Representations of Relational Patterns.
defaults:
  - override /vectors: word2vec

lr: 0.025
model:
  hold_out: relpatsim
  start: random
vectors:
  subsample: 1.0e-5
optimizer:
  algorithm: sgd
  decay: true
  weight_decay: 0.0
  batch_size: 32  # the paper steps once per occurrence; here a step sums over the windows of 32 groups
trainer:
  max_epochs: 1  # guessed
  gradient_clip_val: ${oc.select:experiment.clipping.${model.name},null}

experiment:
  name: takase2016
  task: similarity
  clipping: {rnn: 300}  # with so many windows to a step, the RNN otherwise diverges at all three rates
  published:  # at dim=500, on 2B words of ukWaC
    # Table 1: Spearman's ρ
    relpatsim: {nocomp: 0.215, add: 0.340, lstm: 0.336, gru: 0.356, rnn: 0.362, gac: 0.370}
    # Table 3: the official macro-F1, by model, features and encoder
    semeval:
      svm_basic: 77.3
      svm_embeddings_nocomp: 79.9
      svm_embeddings_lstm: 81.1
      svm_embeddings_add: 81.1
      svm_embeddings_gru: 81.4
      svm_embeddings_rnn: 81.7
      svm_embeddings_gac: 82.0
      svm_full_gac: 83.7
      ranking_full_gac: 84.2

hydra:
  sweeper:
    params:
      model: add,nocomp,rnn,lstm,gru,gac
      dim: 100,200,300,400,500
      lr: 0.025,0.0025,0.00025
