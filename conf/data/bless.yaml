defaults: [auto, _self_]
name: bless
