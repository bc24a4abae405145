"""Several models on the same cases, ranked by the user's own question."""
