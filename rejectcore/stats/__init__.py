"""What is built on curves and rules: limits, calibration, inference and scenarios."""
