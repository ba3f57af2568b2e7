"""Groups among samples that have no labels, on plain matrices.

Most functions take ``directions``: centred rows of length 1. Their dot product is the cosine
similarity, so a sum over a cluster stands in for a table of all pairs.
"""
