"""The one tree, and the searches, pair counts and local fits that use it."""
