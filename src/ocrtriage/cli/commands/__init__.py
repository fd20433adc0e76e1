"""One module a command, named after it, with a click command called `command`."""
