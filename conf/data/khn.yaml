defaults: [auto, _self_]
name: khn
