"""Points and rectangles of PEs."""
