"""The star network on a CPU, in compiled code. `models/star.py` is the network itself.

It gives the answers of the model's ONNX graph many times faster, because it looks lines up in a
table and leaves out the points that the graph multiplies by zero.

    survey      which points matter, and the lines through them
    dense       the layers that work on each point alone
    layers      those that join points, which the learner uses too
    weights     from a model file to arrays
    evaluator   the forward pass
"""
