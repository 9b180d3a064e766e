# @package _global_
lr: 0.003
model:
  _target_: relatum.patterns.recipes.skipgram.SkipGramEncoder
  grain: patterns
  min_pairs: null  # distinct argument pairs that a pattern needs; null scales with the corpus
  hold_out: null  # relpatsim, or a file of rated pairs: its patterns are not trained on
  start: sum  # of rnn, gru and lstm; or random
optimizer:
  batch_size: 256
  steps: 1500
trainer:
  max_epochs: null  # as many as come nearest to optimizer.steps
