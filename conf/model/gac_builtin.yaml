# @package _global_
# How builtin:patterns is trained. Its card gives the whole command.
defaults: [gac_distilled, _self_]
vectors:
  source: published
model:
  hold_out: relpatsim
  max_words: 32000
  teachers:
    patterns: 70000
    pairs: 260000
    swapped_pairs: 40000
optimizer:
  steps: 7000
