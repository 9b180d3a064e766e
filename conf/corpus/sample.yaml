# The Wikipedia excerpt that gensim ships. Give `path` to use your own text.
name: sample
path: null
format: auto
text_field: text
encoding: null  # UTF-8, UTF-16 and Windows-1252 are told apart
pipeline: en_core_web_sm
parse: false
precision: auto
workers: null
scheduler: null
device: ${trainer.accelerator}
