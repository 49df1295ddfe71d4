//! Models as SQL, Python and Graphviz source.
