"""What pages, the API and commands all call. No interface has logic of its own."""
