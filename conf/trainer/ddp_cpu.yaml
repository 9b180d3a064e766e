# Two ranks on the CPU, through gloo: the code of trainer=ddp without a GPU.
defaults: [cpu, _self_]
devices: 2
strategy: ddp
