# @package _global_
defaults: [marker, /grain/student, _self_]
model:
  _target_: relatum.sentences.recipes.marker_student.MarkerStudent
  name: marker_student
