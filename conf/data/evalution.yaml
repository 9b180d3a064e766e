defaults: [auto, _self_]
name: evalution
