defaults: [auto, _self_]
name: cogalex
