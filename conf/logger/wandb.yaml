name: wandb
project: relatum
entity: null
mode: auto  # online if logged in, else offline
upload_sentences: false
upload_model: false
