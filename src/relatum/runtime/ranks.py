"""This process's place among those that torchrun or SLURM started."""

import os


def is_one_of_several() -> bool:
    """Whether a launcher has started a process like this one for each rank."""
    return "TORCHELASTIC_RUN_ID" in os.environ or int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1


def is_follower() -> bool:
    """Ranks after the first help to train, and keep nothing."""
    return is_one_of_several() and int(os.environ.get("RANK", os.environ.get("SLURM_PROCID", 0))) > 0


def was_requeued() -> bool:
    return int(os.environ.get("SLURM_RESTART_COUNT", 0)) > 0
