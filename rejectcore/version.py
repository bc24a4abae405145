"""The version, apart from the package's public names, which import every layer."""

__version__ = "0.3.0"
