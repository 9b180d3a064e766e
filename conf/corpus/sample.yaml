# The Wikipedia excerpt that gensim ships. Give `path` to use your own text.
name: sample
path: null
format: auto
text_field: text
encoding: utf-8-sig
pipeline: en_core_web_sm
parse: false
workers: null
scheduler: null
device: ${trainer.accelerator}
