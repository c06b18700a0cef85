"""The systems that courses use: their downloads, their worksheets and their uploads."""
