# @package _global_
defaults: [fusion, /grain/student, _self_]
model:
  _target_: relatum.pairs.recipes.fusion_student.FusionStudent
  name: fusion_student
