"""Rows in and out of scoring. Nothing here asks who the user is: the service does that."""
