# wordnet for a pair model, semeval for a sentence model; in evaluation, the run's own data.
# Give `path` to use your own labels.
name: auto
path: null
split: random  # or lexical: how a single file of pairs is split
seed: 0
