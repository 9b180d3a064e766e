"""Score a trained model: `python evaluate.py task=semeval`."""

from relatum.app.programs import evaluate

if __name__ == "__main__":
    evaluate()
