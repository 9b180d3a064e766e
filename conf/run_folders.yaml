# @package _global_
# These names hold no "=", comma or space, so a printed path can be pasted after run=.
hydra:
  run:
    dir: outputs/${hydra.job.name}-${now:%Y%m%d-%H%M%S-%f}
  sweep:
    dir: outputs/${hydra.job.name}-sweep-${now:%Y%m%d-%H%M%S-%f}
    subdir: ${hydra.job.num}
  job_logging:
    root:
      level: WARNING
    loggers:
      relatum:
        level: INFO
    formatters:
      plain:
        format: "%(message)s"
    handlers:
      console:
        formatter: plain
        stream: ext://sys.stderr
      file:
        encoding: utf-8
  hydra_logging:
    formatters:
      simple:
        format: "%(message)s"
    handlers:
      console:
        stream: ext://sys.stderr
