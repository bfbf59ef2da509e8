from gomoku_zero.arena.bench_search import alphabeta_figures


def test_the_figures_cover_each_depth_and_both_kinds_of_search():
    figures = alphabeta_figures(positions=2, depths=(2, 5))
    assert figures["positions"] == 2 and list(figures["depth_ms"]) == [2, 5]
    assert figures["same_scores"]
    assert 0 < figures["nodes_with_pruning"] < figures["nodes_without_pruning"]
