"""Times hmmc beside its peers: `python -m bench --help`."""
