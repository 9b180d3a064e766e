defaults: [auto, _self_]
name: wordnet
