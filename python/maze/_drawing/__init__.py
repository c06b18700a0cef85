"""Drawings of an analysis, one module a format. Each shows the same four sections.

`counts` has the pictures that explain one count.
"""
