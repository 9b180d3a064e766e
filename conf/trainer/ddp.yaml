# Every GPU of the machine.
defaults: [gpu, _self_]
devices: -1
strategy: ddp
