"""Proofs of forced wins. docs/solver.md says exactly what is searched."""

from gomoku_zero.search.solver.prove import Proof, Status, solve, solve_defence

__all__ = ["Proof", "Status", "solve", "solve_defence"]
