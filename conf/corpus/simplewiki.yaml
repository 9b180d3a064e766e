defaults: [sample, _self_]
name: simplewiki
