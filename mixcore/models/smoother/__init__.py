"""The scatter-plot smoother: a joint normal mixture, sliced at x.

Inside the kernels a point lists its predictors first and its response last, and a component's
precision is RᵀR for a lower-triangular *root* R. The last row of R then describes y given x,
and the rows above it describe x alone. A row of zeros marks a coordinate with no density.
"""
