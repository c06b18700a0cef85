"""Running tests confined: the fork server, its limits, and the workers that drive it."""
