"""HTML and SVG that reports and the server share."""
