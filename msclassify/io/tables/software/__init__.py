"""Tables of quantified proteins and metabolites, as the software that made them writes them."""
