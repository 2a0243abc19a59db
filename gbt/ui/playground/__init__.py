"""The parts of the Playground besides the player."""
