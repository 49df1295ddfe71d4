//! What the caller knows about a file.

/// Which column holds the class.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Target {
    #[default]
    Last,
    Named(String),
    /// The file has no class.
    Absent,
    /// The column of this name if there is one; otherwise the file has no class.
    IfPresent(String),
}

/// How to read a file. The default suits a table whose last column is the class.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub target: Target,
    /// Columns to use even though they look like identifiers or free text.
    pub keep: Vec<String>,
    pub drop: Vec<String>,
    /// Pairs of a name in the file and its replacement. The other options use the new names.
    pub rename: Vec<(String, String)>,
}
