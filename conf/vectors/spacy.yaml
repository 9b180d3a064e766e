# The vectors of a spaCy pipeline, at their own width.
defaults: [auto, _self_]
source: published
