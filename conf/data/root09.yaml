defaults: [auto, _self_]
name: root09
