# @package _global_
# Shwartz and Dagan (2016), Path-based vs. Distributional Information in Recognizing Lexical
# Semantic Relations. The paper used 50-dimensional GloVe vectors; spaCy's stand in for them.
defaults:
  - override /vectors: spacy
  - override /data: root09
  - override /model: lexnet

lr: 0.001
model:
  interactions: false
  word_rate: 1.0
optimizer:
  batch_size: 100
  decay: false

experiment:
  name: shwartz2016
  task: pairs
  published:  # Table 2: weighted F1. CogALex-V's figure is from the shared task.
    khn: {pb: 0.550, ds: 0.904, ds_h: 0.983, lexnet: 0.985, lexnet_h: 0.984}
    bless: {pb: 0.755, ds: 0.811, ds_h: 0.889, lexnet: 0.893, lexnet_h: 0.893}
    root09: {pb: 0.788, ds: 0.646, ds_h: 0.716, lexnet: 0.813, lexnet_h: 0.814}
    evalution: {pb: 0.503, ds: 0.525, ds_h: 0.571, lexnet: 0.600, lexnet_h: 0.583}
    cogalex: {lexnet: 0.445}

hydra:
  sweeper:
    params:
      data: khn,bless,root09,evalution,cogalex
      model: pb,ds,ds_h,lexnet,lexnet_h
