defaults: [auto, _self_]
name: semeval
