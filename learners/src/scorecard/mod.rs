//! Multinomial logistic regression, read as points.
