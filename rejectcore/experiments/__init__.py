"""The experiments of the paper, and the map of when each rule wins."""
