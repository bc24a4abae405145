"""The renderers of a document. They are the only places that escape text."""
