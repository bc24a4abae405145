"""The mathematics: costs, curves and rules. It needs NumPy alone."""
