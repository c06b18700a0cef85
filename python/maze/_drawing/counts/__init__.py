"""Pictures that explain one of the six counts, by numbering the things that it counts.

`figure` says what a picture holds, and `terminal` sets that in characters. `painting` turns it into
shapes, which `svg` and `png` draw alike. Colour is only a help: numbers and shapes say everything.
"""
