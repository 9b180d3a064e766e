# wordnet for a pair model, semeval for a sentence model; in evaluation, the run's own data.
# Give `path` to use your own labels.
name: auto
path: null
split: random  # or lexical: how a single file of pairs is split
seed: 0
null_label: null  # the label that means no relation, where its name does not say so
# How to read a file that can be read in several ways.
columns: []
header: null
sheet: null
skip_bad_rows: false
