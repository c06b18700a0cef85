"""From failed tests to their causes, for the feedback and the kit alike."""
