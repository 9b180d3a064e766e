# Only the history.csv that every run keeps.
name: csv
