# Published vectors resized to `dim`; what they lack is fitted to the corpus.
defaults: [auto, _self_]
source: warm
