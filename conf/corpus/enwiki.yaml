defaults: [sample, _self_]
name: enwiki
