"""A newcomer's five walks through an installed Swarmweb. `python -m tests.walks` installs it and runs them."""
