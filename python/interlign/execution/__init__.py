"""Where work runs: threads, the work folder and Dask, and the progress that it reports."""
