# @package _global_
# What fusion_student and marker_student share. The other settings are their teacher's.
model:
  student:
    name: sentence-transformers/all-MiniLM-L6-v2
    teacher: null  # a trained run of fusion or marker; without one, it is trained first
    unlabelled: 20000  # how many unlabelled pairs the teacher labels
    optimizer:
      lr: 3.0e-4
      batch_size: 32
      warm_up: 0.05
      steps: 3000
