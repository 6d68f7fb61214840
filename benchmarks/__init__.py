"""Measurements of askroute beside its peers. Run each as `python -m benchmarks.NAME DATA_FOLDER`."""
