"""From a picture to lines of words: finding lines, running line networks, and decoding. It knows no PDF."""
