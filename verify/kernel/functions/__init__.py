"""What the kernel knows of each function."""
