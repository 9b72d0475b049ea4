"""Turns a folder, a repository or an upload into a manifest."""
