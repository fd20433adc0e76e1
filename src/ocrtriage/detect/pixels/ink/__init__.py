"""Find rows of writing in pixels, whatever the script. Modules with a `.pxd` beside them are compiled."""
