"""Special functions, compression, quadrature and the PyTensor Ops that run them."""
