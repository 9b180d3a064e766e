# Arguments of Lightning's Trainer; add others with +trainer.NAME=VALUE.
accelerator: cpu
devices: 1  # on each node
num_nodes: 1
strategy: auto
precision: auto  # bf16-mixed where the processor has it and the model gains by it
max_epochs: 5  # each model sets its own
max_steps: -1
log_every_n_steps: 20
