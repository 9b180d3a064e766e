"""Train a model: `python train.py model=gac dim=500 -m`."""

from relatum.app.programs import train

if __name__ == "__main__":
    train()
