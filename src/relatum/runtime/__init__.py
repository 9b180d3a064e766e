"""What every package needs: errors, hardware, workers, progress and optional extras."""
