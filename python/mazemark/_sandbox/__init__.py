"""Running tests in the sandbox: the fork server, its limits, and the workers that drive it."""
