"""The search for proofs about sequences, functions, vectors and random variables."""
