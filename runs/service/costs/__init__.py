"""Where the money went. Everything is summed from rows kept for each job, never from spans."""
