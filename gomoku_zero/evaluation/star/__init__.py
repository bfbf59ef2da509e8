"""The star network on a CPU, in compiled code. `models/star/network.py` is its definition.

This is only an accelerator: `fastest` uses it where it gives the definition's answers.

    survey      which points matter, and the lines through them
    dense       the layers that work on each point alone
    layers      those that join points, and a block; the learner uses these and `dense` too
    weights     from named arrays to tables and layers
    evaluator   the forward pass
"""
