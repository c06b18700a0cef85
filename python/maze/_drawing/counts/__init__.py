"""Pictures that explain one of the six counts, by numbering the things that it counts.

`figure` decides what a picture contains, and `terminal` renders that as characters. `painting`
turns it into shapes, which both `svg` and `png` draw. Colour is only an aid: the numbers and shapes
carry all the information.
"""
