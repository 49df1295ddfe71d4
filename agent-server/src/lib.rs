//! A committee member: a source behind access rules and budgets.
