"""The facts about one recording, each worked out once."""
