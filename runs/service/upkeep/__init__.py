"""Looking after the store: backups, deletion, retention and the export of traces."""
