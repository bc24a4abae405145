"""A rule on its way to production: policy files, exports and checks."""
