"""The one alpha-beta search. Start reading at `negamax`; `searcher` drives it from Python."""
