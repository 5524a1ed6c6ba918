"""The colours to draw with. The stylesheet knows each of them, and swaps it in dark mode."""

INK, MUTED, GRID, PAPER = "#1c2430", "#5b6675", "#dde2e9", "#ffffff"
SERIES = ("#1f63c6", "#c2570c", "#14805e", "#a23b9c", "#8a6d00", "#0b7f99", "#c22f4a", "#6250d6")
