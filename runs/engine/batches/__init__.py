"""Calls at half price through the provider's batches.

A run takes its hold, joins its job's batch and parks (`joining`). Any worker's `tender` then sends the batch, polls it
and settles its spans (`sending`, `settling`), and each run replays to find its reply recorded.
"""
