"""The search for a proof: drafts with holes, and the depth-first search that fills them from strategies."""
