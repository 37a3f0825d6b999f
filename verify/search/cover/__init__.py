"""Branch and bound: cuts a box into cells on each of which the kernel can see the sign."""
