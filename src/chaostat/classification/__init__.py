"""From a segment and its model to named statistics, and from those to class probabilities."""
