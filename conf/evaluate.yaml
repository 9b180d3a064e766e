# docs/configuration.md explains every key.
defaults:
  - _self_
  - run_folders
  - data: auto
  - logger: wandb

task: similarity  # or pairs, semeval, facts, fewrel
run: null  # the newest finished run that suits the task
jobs: best  # of a sweep; or all
against: null
features: null  # for the SVM that task=semeval fits on a pattern run; null is embeddings
rerank: null  # nli, or an entailment model's name or folder
seed: 0

hydra:
  job:
    name: evaluate
