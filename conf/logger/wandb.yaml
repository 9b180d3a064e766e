name: wandb
project: null  # W&B's own setting, or else relatum
entity: null
mode: auto  # W&B's own setting; offline if you are not logged in
upload_sentences: false
upload_model: false
