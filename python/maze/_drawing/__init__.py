"""Drawings of an analysed maze, with one module for each format.

Every format shows walls, pillars, cul-de-sacs and paths. The package `counts` has the pictures that
explain one count.
"""
