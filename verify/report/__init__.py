"""One record to the terminal, JSON, HTML, LaTeX and plots."""
