"""Text and LaTeX to claims; claims to text, LaTeX and SymPy."""
