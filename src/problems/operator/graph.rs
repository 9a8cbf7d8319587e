//! The connected components of a graph.

use petgraph::unionfind::UnionFind;

/// Groups `0..nodes` by the edges between them. Groups and their members come in rising order.
pub(crate) fn connected_components(
    nodes: usize,
    edges: impl IntoIterator<Item = (usize, usize)>,
) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::<usize>::new(nodes);
    for (first, second) in edges {
        sets.union(first, second);
    }
    let mut group_of_root: Vec<Option<usize>> = vec![None; nodes];
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (node, root) in sets.into_labeling().into_iter().enumerate() {
        if let Some(group) = group_of_root[root] {
            groups[group].push(node);
        } else {
            group_of_root[root] = Some(groups.len());
            groups.push(vec![node]);
        }
    }
    groups
}
